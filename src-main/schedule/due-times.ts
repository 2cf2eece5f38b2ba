import type { Timetable } from './timetable.ts';

export interface DueTimes {
  latest: number;
  previous: number | undefined;
  /** Stops at the cap. */
  count: number;
}

/** The last time from `first` (which is one) through `end`, by bisection. */
function lastTime(timetable: Timetable, first: number, end: number): number {
  let found = first;
  // There is no time after `clear` through `end`.
  let clear = end;
  while (found < clear) {
    const middle = Math.floor((found + clear) / 2);
    const next = timetable.next(middle);
    if (next !== undefined && next <= end) found = next;
    else clear = middle;
  }
  return found;
}

/** Sums up the times from `first`, which is itself due, through `now`. The cost is bounded by `cap`, not by their number. */
export function dueTimes(timetable: Timetable, first: number, now: number, cap: number): DueTimes {
  let latest = first;
  let previous: number | undefined;
  for (let count = 1; ; count++) {
    const next = timetable.next(latest);
    if (next === undefined || next > now) return { latest, previous, count };
    if (count >= cap) {
      const last = lastTime(timetable, next, now);
      return { latest: last, previous: lastTime(timetable, latest, last - 1), count };
    }
    previous = latest;
    latest = next;
  }
}
