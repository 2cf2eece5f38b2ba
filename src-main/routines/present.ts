import { Refusal } from '../../src-shared/errors.ts';
import type { Routine } from '../../src-shared/routine.ts';
import type { Schedule } from '../../src-shared/schedule.ts';
import type { Context } from '../context.ts';
import { formatInstant } from '../schedule/instants.ts';
import { describeSchedule } from '../schedule/words.ts';
import type { StoredRoutine } from '../store/state.ts';
import { openRunsOf } from './runs.ts';

const described = new WeakMap<Schedule, string>();

export function wordsOf(schedule: Schedule): string {
  let words = described.get(schedule);
  try {
    if (words === undefined) described.set(schedule, (words = describeSchedule(schedule)));
  } catch (error) {
    // A schedule that was spoiled on disk must not take the whole list with it.
    if (!(error instanceof Refusal)) throw error;
    words = 'A schedule that cannot be read';
  }
  return words;
}

export function presentRoutine(context: Context, stored: StoredRoutine): Routine {
  const {
    anchor: _a,
    latestDue: _l,
    archivedWithBot: _w,
    tally: _t,
    gateProcess: _g,
    next,
    health,
    ...routine
  } = stored;
  return {
    ...routine,
    failures: health.failures,
    lastSuccessAt: health.lastSuccessAt,
    overdue: health.overdue,
    words: wordsOf(routine.schedule),
    nextRunAt: next === null ? null : formatInstant(Date.parse(next)),
    nextRunAtLocal: next,
    lastRun: context.ledgers.runs.newest(routine.id) ?? null,
    openRun: openRunsOf(context, routine.id)[0] ?? null,
  };
}
