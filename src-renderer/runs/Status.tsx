import './runs.css';
import {
  Ban,
  CircleCheck,
  CircleMinus,
  CircleX,
  Hourglass,
  LoaderCircle,
  type LucideIcon,
  MailX,
  SkipForward,
} from 'lucide-react';
import type { ReactNode } from 'react';
import type { Message } from '../../src-shared/message.ts';
import type { Run } from '../../src-shared/run.ts';

type Name = Run['status'] | Message['status'] | 'quiet';

const LOOKS: Record<Name, { word: string; icon: LucideIcon; tone: string }> = {
  queued: { word: 'Queued', icon: Hourglass, tone: 'soft' },
  waiting: { word: 'Waiting', icon: Hourglass, tone: 'soft' },
  pending: { word: 'Waiting', icon: Hourglass, tone: 'soft' },
  running: { word: 'Running', icon: LoaderCircle, tone: 'busy' },
  done: { word: 'Done', icon: CircleCheck, tone: 'good' },
  failed: { word: 'Failed', icon: CircleX, tone: 'bad' },
  dead: { word: 'Not delivered', icon: MailX, tone: 'bad' },
  skipped: { word: 'Skipped', icon: SkipForward, tone: 'warn' },
  quiet: { word: 'Quiet', icon: CircleMinus, tone: 'soft' },
  cancelled: { word: 'Cancelled', icon: Ban, tone: 'soft' },
};

/** Always a shape and a word as well as a colour. */
export function Status({ status }: { status: Name }): ReactNode {
  const { word, icon: Icon, tone } = LOOKS[status];
  return (
    <span className={`status ${tone}`}>
      <Icon />
      {word}
    </span>
  );
}
