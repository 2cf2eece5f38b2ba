import type { Routine } from '../../src-shared/routine.ts';
import { DAY } from '../clock/durations.ts';
import type { Timetable } from '../schedule/timetable.ts';
import type { Zone } from '../schedule/zone.ts';

export type DateRange = Partial<Pick<Routine, 'startDate' | 'endDate'>>;

/** From the first instant of the start date, up to but not including the first after the end date. */
export function instantsOf({ startDate, endDate }: DateRange, zone: Zone): { start: number; end: number } {
  return {
    start: startDate ? zone.instantOf(Date.parse(startDate)) : -Infinity,
    end: endDate ? zone.instantOf(Date.parse(endDate) + DAY) : Infinity,
  };
}

export function withinDates(timetable: Timetable, range: DateRange, zone: Zone): Timetable {
  const { start, end } = instantsOf(range, zone);
  return {
    next(after) {
      const time = timetable.next(Math.max(after, start - 1));
      return time !== undefined && time < end ? time : undefined;
    },
  };
}
