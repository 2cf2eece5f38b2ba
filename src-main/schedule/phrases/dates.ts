import { casual } from 'chrono-node/en';
import { quote, readDateTime, readWeekday } from '../../../src-shared/calendar-text.ts';
import { DAY_MS, dayOf, firstDayOf, monthLength, monthOf, weekdayOf, yearOf } from '../calendar.ts';
import { refusePhrase } from './draft.ts';

/** A year in which every date exists. */
const LEAP_YEAR = 2028;

interface NamedDate {
  year: number;
  month: number;
  date: number;
}

/** Chrono is given only the date, and noon of today as if in UTC: its own handling of zones follows the computer's. */
function readDate(text: string, today: number): NamedDate {
  const reference = { instant: new Date((today + 0.5) * DAY_MS), timezone: 0 };
  const plain = text.replace(/^the /, '').replace(' the ', ' ');
  const [result] = casual.parse(plain, reference, { forwardDate: true });
  if (result?.text !== plain)
    refusePhrase(
      `${quote(text)} is not a date in the coming year. Check the day and the month, or add the year.`,
    );
  const part = (name: 'year' | 'month' | 'day'): number => result.start.get(name) ?? 0;
  return { year: part('year'), month: part('month'), date: part('day') };
}

/** A shorter month gives its last day, where Chrono would run over into the next. */
function monthsAfter(day: number, count: number): number {
  const from = { year: yearOf(day), month: monthOf(day, yearOf(day)) };
  const months = from.month - 1 + count;
  const [year, month] = [from.year + Math.floor(months / 12), (months % 12) + 1];
  return (
    firstDayOf(year, month) + Math.min(day - firstDayOf(from.year, from.month), monthLength(year, month) - 1)
  );
}

/** The day that these words name; with no year, the next such day from today on. */
export function dayNamed(text: string, today: number): number {
  if (/^\d{4}/.test(text)) {
    const read = readDateTime(text);
    return 'problem' in read ? refusePhrase(read.problem) : dayOf(read.wall);
  }
  if (text.endsWith('day after tomorrow')) return today + 2;
  const [, count, unit] = /^(?:in )?(\d+|a|next) (month|year)s?$/.exec(text) ?? [];
  if (count) return monthsAfter(today, (/\d/.test(count) ? Number(count) : 1) * (unit === 'year' ? 12 : 1));
  const weekday = readWeekday(text.replace(/^this /, ''));
  if (weekday !== undefined) return today + ((weekday - weekdayOf(today) + 7) % 7);
  const { year, month, date } = readDate(text, today);
  return firstDayOf(year, month) + date - 1;
}

/** The month and date of words such as "5 March"; undefined for words that name one particular day. */
export function yearlyDateNamed(text: string): NamedDate | undefined {
  if (!/\d/.test(text) || /\d{4}|^in /.test(text)) return undefined;
  return readDate(text, firstDayOf(LEAP_YEAR, 1));
}
