import { Repeat, RotateCw, Square, Timer } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import type { Bot } from '../../src-shared/bot.ts';
import { isOpen } from '../../src-shared/ended.ts';
import type { Message } from '../../src-shared/message.ts';
import { navigate } from '../app/navigation.ts';
import { Button } from '../design/Button.tsx';
import { attempt } from '../protocol/call.ts';
import { durationOf } from '../runs/outcome.ts';
import { Output } from '../runs/Output.tsx';
import { Status } from '../runs/Status.tsx';
import { Why } from '../runs/Why.tsx';
import { useViewer } from '../time/viewer.ts';
import { KINDS } from './kinds.ts';

function Sender({ message: { kind, routineId, runId, envelope } }: { message: Message }): ReactNode {
  if (kind === 'owner') return <span className="label">You</span>;
  const Icon = routineId ? Repeat : Timer;
  return (
    <button
      type="button"
      className="link inline sender"
      onClick={() => navigate(routineId ? { view: 'routine', routineId, runId } : { view: 'deferred' })}
    >
      <Icon />
      <span className="clip">
        {routineId ? envelope?.name : 'Deferred action'}
        {envelope?.author && `, set by ${envelope.author}`}
      </span>
    </button>
  );
}

/** A message, and all that came of it. */
export const Turn = memo(function Turn({ bot, message }: { bot: Bot; message: Message }): ReactNode {
  const viewer = useViewer();
  return (
    <article className="turn">
      <div className="inline turn-heading">
        <Sender message={message} />
        <span className="hint turn-time">
          {viewer.dayAndTime(message.envelope?.scheduledFor ?? message.createdAt)}
        </span>
        <span className="hint">{durationOf(message)}</span>
        <Status status={message.status} />
        {isOpen(message) && (
          <Button look="danger" icon={Square} onPress={() => attempt('messages.cancel', { id: message.id })}>
            {message.status === 'running' ? 'Stop' : 'Withdraw'}
          </Button>
        )}
        {message.status === 'dead' && !bot.archived && (
          <Button
            icon={RotateCw}
            onPress={() => attempt('messages.send', { botId: bot.id, text: message.text })}
          >
            Send again
          </Button>
        )}
      </div>
      <p className={`turn-text verbatim ${KINDS[bot.runtime.kind].mono ? 'mono' : ''}`} dir="auto">
        {message.text}
      </p>
      {message.output && <Output message={message} />}
      <Why item={message} />
    </article>
  );
});
