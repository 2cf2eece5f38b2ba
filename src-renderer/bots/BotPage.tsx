import './bots.css';
import { Archive, ArchiveRestore, CirclePlus, Pause, Pencil, Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { navigate } from '../app/navigation.ts';
import { NotFound } from '../app/NotFound.tsx';
import { ActionMenu } from '../design/ActionMenu.tsx';
import { Button } from '../design/Button.tsx';
import { Page } from '../design/Page.tsx';
import { attempt } from '../protocol/call.ts';
import { useItem } from '../protocol/live.ts';
import { bots } from '../protocol/records.ts';
import { archiveBot, restoreBot } from './actions.ts';
import { Conversation } from './Conversation.tsx';
import { KINDS } from './kinds.ts';

export function BotPage({ botId }: { botId: string }): ReactNode {
  const bot = useItem(bots, botId);
  if (!bot) return <NotFound what="bot" />;
  const actions = bot.archived ? (
    <Button icon={ArchiveRestore} onPress={() => restoreBot(bot)}>
      Restore
    </Button>
  ) : (
    <>
      <ActionMenu
        label={`More for ${bot.name}`}
        actions={[
          { label: 'Edit', icon: Pencil, run: () => navigate({ view: 'edit-bot', botId }) },
          { label: 'New routine', icon: CirclePlus, run: () => navigate({ view: 'new-routine', botId }) },
          { label: 'Archive', icon: Archive, run: () => archiveBot(bot) },
        ]}
      />
      <Button
        icon={bot.paused ? Play : Pause}
        onPress={() => attempt('bots.setPaused', { id: botId, paused: !bot.paused })}
      >
        {bot.paused ? 'Resume' : 'Pause'}
      </Button>
    </>
  );
  return (
    <Page
      title={bot.name}
      subtitle={bot.archived ? 'Archived' : KINDS[bot.runtime.kind].does}
      actions={actions}
    >
      <Conversation bot={bot} />
    </Page>
  );
}
