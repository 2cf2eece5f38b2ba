import { formatInstant, formatLocal, writtenOffsetAt } from '../schedule/instants.ts';
import type { Timetable } from '../schedule/timetable.ts';
import type { Zone } from '../schedule/zone.ts';

/** How a routine or a deferred action keeps its place in its schedule. */
export interface Cursor {
  next: string | null;
  latestDue?: string | undefined;
}

export function nextOf({ next }: Cursor): number {
  return next === null ? Infinity : Date.parse(next);
}

export function nextAfter(timetable: Timetable, zone: Zone, after: number): string | null {
  const next = timetable.next(after);
  return next === undefined ? null : formatLocal(next, zone);
}

export function latestDueWith({ latestDue }: Cursor, due: number): string {
  return latestDue !== undefined && Date.parse(latestDue) > due ? latestDue : formatInstant(due);
}

/** The timetable without the times that already have a record, which come round again when a clock is set back. */
export function passingOver(
  timetable: Timetable,
  { latestDue }: Cursor,
  isRecorded: (time: number) => boolean,
): Timetable {
  const latest = latestDue === undefined ? -Infinity : Date.parse(latestDue);
  return {
    next(after) {
      let time = timetable.next(after);
      while (time !== undefined && time <= latest && isRecorded(time)) time = timetable.next(time);
      return time;
    },
  };
}

/** The wall time of a local instant, read as if it were UTC. */
export function wallOf(local: string): number {
  return Date.parse(local.replace(/[+-][\d:]+$/, 'Z'));
}

/** Whether the zone's rules have changed since `local` was written. */
export function isOutdated(local: string, zone: Zone): boolean {
  const instant = Date.parse(local);
  return instant + writtenOffsetAt(instant, zone) !== wallOf(local);
}

const earliest = new WeakMap<readonly Cursor[], number>();

/** The soonest next time in a table, worked out once for each state of that table. */
export function soonestOf(rows: readonly Cursor[]): number {
  let soonest = earliest.get(rows);
  if (soonest === undefined)
    earliest.set(rows, (soonest = rows.reduce((min, row) => Math.min(min, nextOf(row)), Infinity)));
  return soonest;
}
