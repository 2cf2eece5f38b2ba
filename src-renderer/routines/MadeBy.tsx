import './routines.css';
import { Bot } from 'lucide-react';
import type { ReactNode } from 'react';
import { useItem } from '../protocol/live.ts';
import { bots } from '../protocol/records.ts';

/** Marks what a bot scheduled, so that it is never taken for the owner's own. */
export function MadeBy({ botId }: { botId: string | undefined }): ReactNode {
  const bot = useItem(bots, botId);
  if (!botId) return null;
  return (
    <span className="routine-tag">
      <Bot />
      <span className="clip">
        Made by <bdi>{bot?.name ?? 'a bot'}</bdi>
      </span>
    </span>
  );
}
