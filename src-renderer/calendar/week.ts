import { WEEKDAYS } from '../../src-shared/calendar-text.ts';
import { formatTimeOfDay } from '../time/format.ts';
import { LANGUAGE, TWELVE_HOUR, WEEK } from '../time/locale.ts';
import { DAY_MS, dayNumber, type Wall } from '../time/wall.ts';

/** Day 0, 1 January 1970, was a Thursday. */
const WEEKDAY_OF_DAY_0 = 3;

function printer(options: Intl.DateTimeFormatOptions): Intl.DateTimeFormat {
  return new Intl.DateTimeFormat(LANGUAGE, { ...options, timeZone: 'UTC' });
}

const range = printer({ day: 'numeric', month: 'long', year: 'numeric' });
const weekday = printer({ weekday: 'short' });
const hourOnly = printer({ hour: 'numeric', hourCycle: 'h12' });

export const HOURS = Array.from({ length: 24 }, (_, hour) => hour);

/** The number of the day that begins the locale's week around `now`, or one some weeks from it. */
export function weekStart(now: Wall, weeksLater: number): number {
  const today = dayNumber(now);
  return today - WEEK.findIndex((day) => day === WEEKDAYS[(today + WEEKDAY_OF_DAY_0) % 7]) + 7 * weeksLater;
}

export function dateOf(day: number): string {
  return new Date(day * DAY_MS).toISOString().slice(0, 10);
}

export function formatWeek(start: number): string {
  return range.formatRange(start * DAY_MS, (start + 6) * DAY_MS);
}

export function formatWeekday(date: string): string {
  return weekday.format(Date.parse(date));
}

export function formatHour(hour: number): string {
  return TWELVE_HOUR ? hourOnly.format((hour * DAY_MS) / 24) : formatTimeOfDay(`${hour}:00`);
}
