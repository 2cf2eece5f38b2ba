import { hasEnded, isOpen } from '../../src-shared/ended.ts';
import type { EndedMessage } from '../../src-shared/message.ts';
import type { OpenRun, Run } from '../../src-shared/run.ts';
import { requireBot } from '../bots/bots.ts';
import { postMessage } from '../bots/conversation.ts';
import { envelopeFor } from '../bots/envelope.ts';
import type { Context } from '../context.ts';
import type { StoredRoutine } from '../store/state.ts';
import { admit } from './admission.ts';
import { endRun, openRunsOf, type RunEnding } from './runs.ts';

function post(context: Context, routine: StoredRoutine, run: OpenRun): Run {
  const { id: routineId, botId, prompt: text, timeoutSeconds, leaveRunning } = routine;
  const envelope = envelopeFor(context, routine, Date.parse(run.scheduledFor));
  const message = postMessage(
    context,
    { botId, kind: 'routine', text, routineId, runId: run.id, envelope },
    { timeoutSeconds, leaveRunning },
  );
  return context.live.runs.put({ ...run, status: 'waiting', messageId: message.id });
}

/** Starts, queues or skips a run that is new or has reached the head of its queue. */
export function admitRun(context: Context, routine: StoredRoutine, run: OpenRun): Run {
  const admission = admit({
    bot: requireBot(context, routine.botId),
    overlap: routine.overlap,
    open: openRunsOf(context, routine.id).filter(({ id }) => id !== run.id),
  });
  switch (admission.status) {
    case 'skipped':
      return endRun(context, run, admission);
    case 'queued':
      return context.live.runs.put({ ...run, ...admission });
    case 'waiting':
      return post(context, routine, run);
  }
}

function endingOf(message: EndedMessage): RunEnding {
  const { detail } = message;
  if (message.status === 'failed') return { status: 'failed', reason: message.reason, detail };
  return message.status === 'dead'
    ? { status: 'failed', reason: 'dead_message', detail }
    : { status: message.status, detail };
}

/** A run goes where its own message goes, and ends with that message's turn and no other. */
export function followMessages(context: Context): void {
  const { live } = context;
  for (const run of live.runs.all().filter(isOpen)) {
    const message = run.messageId === undefined ? undefined : live.messages.get(run.messageId);
    if (!message) continue;
    const { startedAt, detail } = message;
    if (hasEnded(message)) {
      endRun(context, { ...run, startedAt }, endingOf(message), message.endedAt);
      continue;
    }
    const status = message.status === 'pending' ? 'waiting' : 'running';
    if (status !== run.status || detail !== run.detail) live.runs.put({ ...run, status, startedAt, detail });
  }
}

export function startQueued(context: Context): void {
  for (const run of context.live.runs.all()) {
    if (run.status !== 'queued' || openRunsOf(context, run.routineId).length > 1) continue;
    const routine = context.live.routines.get(run.routineId);
    if (routine) admitRun(context, routine, run);
  }
}
