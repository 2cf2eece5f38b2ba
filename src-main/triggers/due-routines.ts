import { Refusal } from '../../src-shared/errors.ts';
import { LIMITS } from '../../src-shared/limits.ts';
import type { Run } from '../../src-shared/run.ts';
import { requireBot } from '../bots/bots.ts';
import type { Context } from '../context.ts';
import { dueTimes } from '../schedule/due-times.ts';
import type { StoredRoutine } from '../store/state.ts';
import { skip } from '../runs/admission.ts';
import { type CatchUp, MISSED_ONE, COUNT_CAP, decideCatchUp, missedInWords } from './catch-up.ts';
import { latestDueWith, nextOf, soonestOf } from '../routines/cursor.ts';
import { movedPast, timetableOf } from '../routines/next-time.ts';
import { requireActiveRoutine } from '../routines/routines.ts';
import { admitRun } from '../routines/run-start.ts';
import { endRun, newRun, openRunsOf, withdrawRun } from '../routines/runs.ts';

function recordMissed(
  context: Context,
  routine: StoredRoutine,
  { at, count }: NonNullable<CatchUp['missed']>,
): void {
  endRun(context, newRun(context, routine, at, 'schedule'), {
    status: 'skipped',
    reason: 'missed',
    detail: missedInWords(count),
    missedCount: Math.min(count, LIMITS.missedCount),
    ...(count > LIMITS.missedCount && { missedMore: true }),
  });
}

/** Gives every time that is due its record, and moves each routine on, all in the same commit. */
export function fireDueRoutines(context: Context, begin = admitRun): void {
  const { live, clock } = context;
  const now = clock.now();
  if (soonestOf(live.routines.all()) > now) return;
  const due = live.routines.all().filter((routine) => nextOf(routine) <= now);
  for (const routine of due.sort((a, b) => nextOf(a) - nextOf(b))) {
    const times = dueTimes(timetableOf(context, routine), nextOf(routine), now, COUNT_CAP);
    const { missed, run } = decideCatchUp(times, now, routine.missed);
    const latestDue = latestDueWith(routine, times.latest);
    const moved = live.routines.put(movedPast(context, { ...routine, latestDue, skipNext: false }, now));
    // Only the latest may run, and a catch-up that still waits for a wake is no longer that.
    for (const open of openRunsOf(context, routine.id))
      if (open.hold?.for === 'wake') withdrawRun(context, open, MISSED_ONE);
    if (missed) recordMissed(context, routine, missed);
    if (!run) continue;
    const record = newRun(context, routine, run.at, run.trigger);
    if (routine.skipNext && !missed)
      endRun(context, record, skip('skip_next', 'You chose to skip this one.'));
    else begin(context, moved, record);
  }
}

export function runNow(context: Context, id: string): Run {
  const routine = requireActiveRoutine(context, id);
  const bot = requireBot(context, routine.botId, 'botId');
  if (bot.paused) throw new Refusal('conflict', `${bot.name} is paused. Resume it to run “${routine.name}”.`);
  return admitRun(context, routine, newRun(context, routine, context.clock.now(), 'manual'));
}
