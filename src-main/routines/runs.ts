import { isOpen } from '../../src-shared/ended.ts';
import { Refusal } from '../../src-shared/errors.ts';
import type { EndedRun, OpenRun, Run } from '../../src-shared/run.ts';
import { endMessage } from '../bots/conversation.ts';
import type { Context } from '../context.ts';
import { formatInstant, formatLocal } from '../schedule/instants.ts';
import type { StoredRoutine } from '../store/state.ts';

type Ending<Ended> = Ended extends unknown
  ? Omit<Ended, keyof OpenRun | 'endedAt'> & Pick<Ended, keyof Ended & 'status'>
  : never;

export type RunEnding = Ending<EndedRun> & { detail?: string | undefined };

export function requireRun({ ledgers }: Context, id: string): Run {
  const run = ledgers.runs.get(id);
  if (!run)
    throw new Refusal('not_found', `No run has the id “${id}”. routines.runs gives the ids.`, 'runId');
  return run;
}

/** Oldest first. There are at most two: one waiting or running, and one queued behind it. */
export function openRunsOf({ live }: Context, routineId: string): OpenRun[] {
  return live.runs.of(routineId).filter(isOpen);
}

/** A run that is not stored yet. */
export function newRun(
  { zones, newId }: Context,
  routine: StoredRoutine,
  at: number,
  trigger: Run['trigger'],
): OpenRun {
  return {
    id: newId('run'),
    routineId: routine.id,
    scheduledFor: formatInstant(at),
    scheduledForLocal: formatLocal(at, zones.get(routine.timeZone)),
    trigger,
    status: 'queued',
  };
}

export function endRun(
  { live, clock }: Context,
  run: OpenRun,
  ending: RunEnding,
  endedAt?: string,
): EndedRun {
  const { detail: _whatItWaitedFor, hold: _hold, ...rest } = run;
  return live.runs.put({ ...rest, ...ending, endedAt: endedAt ?? formatInstant(clock.now()) });
}

/** Ends a run that has no turn running, and takes back its message. */
export function withdrawRun(context: Context, run: OpenRun, ending: RunEnding): EndedRun {
  const message = context.live.messages.get(run.messageId ?? '');
  if (message?.status === 'pending')
    endMessage(context, message, { status: 'cancelled', detail: ending.detail });
  // With an attempt behind it, a run did run and did fail. Only its retry is skipped.
  const { hold } = run;
  const hasFailed = hold?.for === 'retry' || (run.attempts ?? 0) > 1;
  if (!hasFailed || ending.status !== 'skipped') return endRun(context, run, ending);
  const { reason, detail = '' } =
    hold?.for === 'retry' ? hold : ({ reason: 'error', detail: 'An earlier attempt failed.' } as const);
  return endRun(context, run, {
    status: 'failed',
    reason,
    detail: `${detail} It was not tried again: ${ending.detail}`.trim(),
  });
}

export function withdrawUnbegun(context: Context, routineId: string, ending: RunEnding): void {
  for (const run of openRunsOf(context, routineId))
    if (run.status !== 'running') withdrawRun(context, run, ending);
}
