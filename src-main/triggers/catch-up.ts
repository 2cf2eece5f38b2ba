import { LIMITS, ON_TIME_MS } from '../../src-shared/limits.ts';
import type { RoutineFields } from '../../src-shared/routine.ts';

/** Enough to know that the missed times, which may be all but the latest, are more than the limit. */
export const COUNT_CAP = LIMITS.missedCount + 2;

export interface DueTimes {
  latest: number;
  previous: number | undefined;
  count: number;
}

export interface CatchUp {
  /** The times that do not run, which share one record at the latest of them. */
  missed?: { at: number; count: number };
  run?: { at: number; trigger: 'schedule' | 'catch_up' };
}

export function isLate(scheduledFor: number, now: number): boolean {
  return now - scheduledFor > ON_TIME_MS;
}

/** Of the times that are due, only the latest may run. */
export function decideCatchUp(
  { latest, previous, count }: DueTimes,
  now: number,
  missed: RoutineFields['missed'],
): CatchUp {
  const late = isLate(latest, now);
  if (late && missed === 'skip') return { missed: { at: latest, count } };
  const run = { at: latest, trigger: late ? 'catch_up' : 'schedule' } as const;
  return previous === undefined ? { run } : { run, missed: { at: previous, count: count - 1 } };
}

export function missedInWords(count: number): string {
  const why = 'while Routines was not running or the computer was asleep.';
  if (count === 1) return `This time passed ${why}`;
  const many =
    count > LIMITS.missedCount
      ? `More than ${LIMITS.missedCount.toLocaleString('en')}`
      : count.toLocaleString('en');
  return `${many} times passed ${why}`;
}

export const MISSED_ONE = {
  status: 'skipped',
  reason: 'missed',
  missedCount: 1,
  detail: missedInWords(1),
} as const;
