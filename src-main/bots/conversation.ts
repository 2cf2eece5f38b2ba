import { isOpen } from '../../src-shared/ended.ts';
import { Refusal } from '../../src-shared/errors.ts';
import { DEFAULT_TIMEOUT_SECONDS } from '../../src-shared/limits.ts';
import type { Message } from '../../src-shared/message.ts';
import type { FailReason } from '../../src-shared/run.ts';
import type { Context } from '../context.ts';
import { formatInstant } from '../schedule/instants.ts';
import type { StoredMessage } from '../store/state.ts';
import type { TurnSoFar } from './turn-log.ts';

export type MessageDraft = Pick<
  Message,
  'botId' | 'kind' | 'text' | 'routineId' | 'runId' | 'eventId' | 'envelope'
>;

export type MessageEnding = (
  { status: 'done' | 'cancelled' | 'dead' } | { status: 'failed'; reason: FailReason }
) &
  Partial<Pick<Message, 'detail' | 'exitCode' | 'quiet'> & TurnSoFar>;

const USUAL_TURN = { timeoutSeconds: DEFAULT_TIMEOUT_SECONDS, leaveRunning: false };

/** Stores a message. The courier finds it before the commit is written. */
export function postMessage(
  { live, clock, newId }: Context,
  draft: MessageDraft,
  turn: StoredMessage['turn'] = USUAL_TURN,
): StoredMessage {
  return live.messages.put({
    id: newId('msg'),
    ...draft,
    status: 'pending',
    createdAt: formatInstant(clock.now()),
    tries: 0,
    output: '',
    outputChars: 0,
    turn,
  });
}

export function endMessage(
  context: Context,
  message: StoredMessage,
  ending: MessageEnding,
  at?: number,
): void {
  const { detail: _whatItWaitedFor, ...rest } = message;
  context.live.messages.put({ ...rest, ...ending, endedAt: formatInstant(at ?? context.clock.now()) });
}

/** Oldest first. */
export function openMessagesOf({ live }: Context, botId: string): StoredMessage[] {
  return live.messages.of(botId).filter(isOpen);
}

export function requireMessage({ ledgers }: Context, id: string): StoredMessage {
  const message = ledgers.messages.get(id);
  if (!message)
    throw new Refusal('not_found', `No message has the id “${id}”. messages.list gives the ids.`, 'id');
  return message;
}

export function publicMessage({ turn: _turn, ...message }: StoredMessage): Message {
  return message;
}
