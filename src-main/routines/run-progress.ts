import { hasEnded, isOpen } from '../../src-shared/ended.ts';
import type { EndedMessage } from '../../src-shared/message.ts';
import type { OpenRun } from '../../src-shared/run.ts';
import { addUsage } from '../budget/accounts.ts';
import { durationInWords } from '../host/durations.ts';
import type { Context } from '../context.ts';
import { formatInstant } from '../schedule/instants.ts';
import { retryDelay } from './retry.ts';
import { endRun, type RunEnding } from './runs.ts';

function endingOf(message: EndedMessage): RunEnding {
  const { detail } = message;
  if (message.status === 'failed') return { status: 'failed', reason: message.reason, detail };
  return message.status === 'dead'
    ? { status: 'failed', reason: 'dead_message', detail }
    : { status: message.status, detail };
}

function endAttempt(context: Context, open: OpenRun, message: EndedMessage): void {
  const { live, clock } = context;
  const { quiet, denied } = message;
  const run = { ...open, usage: addUsage(open.usage, message.usage), quiet, denied };
  const ending = endingOf(message);
  const routine = live.routines.get(run.routineId);
  const attempts = run.attempts ?? 1;
  const delay =
    routine && ending.status === 'failed' ? retryDelay(routine, attempts, ending.reason) : undefined;
  if (delay === undefined || ending.status !== 'failed')
    return void endRun(context, run, ending, message.endedAt);
  live.runs.put({
    ...run,
    status: 'waiting',
    hold: {
      for: 'retry',
      until: formatInstant(clock.now() + delay),
      reason: ending.reason,
      detail: ending.detail,
    },
    detail:
      `Attempt ${attempts} failed, and the next follows after ${durationInWords(delay)}. ${ending.detail ?? ''}`.trim(),
  });
}

/** A run goes where its own message goes, and ends with that message's turn and no other. */
export function followMessages(context: Context): void {
  const { live } = context;
  for (const run of live.runs.all().filter(isOpen)) {
    const message = run.hold ? undefined : live.messages.get(run.messageId ?? '');
    if (!message) continue;
    const startedAt = (run.attempts ?? 1) > 1 ? (run.startedAt ?? message.startedAt) : message.startedAt;
    if (hasEnded(message)) {
      endAttempt(context, { ...run, startedAt }, message);
      continue;
    }
    const { detail } = message;
    const status = message.status === 'pending' ? 'waiting' : 'running';
    if (status !== run.status || detail !== run.detail) live.runs.put({ ...run, status, startedAt, detail });
  }
}
