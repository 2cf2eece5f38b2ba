import { RotateCw, Square, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useStore } from 'zustand';
import type { Bot } from '../../../src-shared/bot.ts';
import type { Message } from '../../../src-shared/message.ts';
import { Button } from '../../design/Button.tsx';
import { permissionRequests } from '../../permissions/records.ts';
import { attempt } from '../../protocol/call.ts';
import { durationOf } from '../../runs/outcome.ts';
import { Status } from '../../runs/Status.tsx';
import { usageWords } from '../../runs/usage.ts';
import { CopyButton } from '../CopyButton.tsx';

interface Props {
  bot: Bot;
  message: Message;
}

function Action({ bot, message: { id, kind, status, text, routineId } }: Props): ReactNode {
  const [busy, setBusy] = useState(false);
  const doing = (act: () => Promise<unknown>): { isPending: boolean; onPress(): void } => ({
    isPending: busy,
    onPress() {
      setBusy(true);
      void act().then(() => setBusy(false));
    },
  });
  if (status === 'running' || status === 'pending') {
    return (
      <Button icon={status === 'running' ? Square : X} {...doing(() => attempt('messages.cancel', { id }))}>
        {status === 'pending' ? 'Withdraw' : busy ? 'Stopping…' : 'Stop'}
      </Button>
    );
  }
  // An agent that is signed out fails a turn, and the owner should not have to write the message twice.
  const lost = status === 'dead' || (status === 'failed' && kind === 'owner' && bot.runtime.kind === 'agent');
  if (!lost || bot.archived) return null;
  // A routine's message goes as a run of its own, with its envelope, gate and grants.
  const again = (): Promise<unknown> =>
    routineId
      ? attempt('routines.runNow', { id: routineId })
      : attempt('messages.send', { botId: bot.id, text });
  return (
    <Button icon={RotateCw} {...doing(again)}>
      Send again
    </Button>
  );
}

/** How a turn stands, what it took, and what can be done about it. */
export function TurnFooter({ bot, message }: Props): ReactNode {
  const asking = useStore(permissionRequests, ({ items }) =>
    items.values().some(({ messageId }) => messageId === message.id),
  );
  const facts = [asking && 'Waits for your answer', durationOf(message), usageWords(message.usage)];
  return (
    <div className="inline turn-footer">
      <Status status={message.status} />
      <span className="hint clip grow">{facts.filter(Boolean).join(' · ')}</span>
      {bot.runtime.kind === 'agent' && message.output && !message.quiet && (
        <CopyButton what="reply" text={message.output} />
      )}
      <Action bot={bot} message={message} />
    </div>
  );
}
