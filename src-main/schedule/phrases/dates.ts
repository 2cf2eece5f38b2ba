import { quote, readDateTime, readMonth, readWeekday } from '../../../src-shared/calendar-text.ts';
import { dayOf, firstDayOf, monthLength, monthOf, weekdayOf, yearOf } from '../calendar.ts';
import { dateInWords, monthName, weekdayName } from '../english.ts';
import { refusePhrase } from './draft.ts';
import { RuledOut } from './readings.ts';
import type { Choose } from './readings.ts';

/** A year in which every date exists. */
const LEAP_YEAR = 2028;
/** A start that passed this few days ago is as likely meant as the one a year on. */
const RECENT_DAYS = 31;
const SATURDAY = 5;

interface MonthAndDate {
  month: number;
  date: number;
}

/** "5 March" or "March the 5th, 2027"; undefined for words that count from today. */
function calendarDateIn(text: string): (MonthAndDate & { year: number | undefined }) | undefined {
  const month = (text.match(/[a-z]{3,}/g) ?? []).map(readMonth).find((found) => found !== undefined);
  const [date, year] = (text.match(/\d+/g) ?? []).map(Number);
  return month === undefined || date === undefined ? undefined : { month, date, year };
}

function dayIn(year: number, { month, date }: MonthAndDate, text: string): number {
  const length = monthLength(year, month);
  if (date >= 1 && date <= length) return firstDayOf(year, month) + date - 1;
  return refusePhrase(
    `${quote(text)} does not exist: ${monthName(month)} has ${length} days${month === 2 ? ` in ${year}` : ''}. Choose one of them.`,
  );
}

function monthAfter(day: number, count: number): { year: number; month: number } {
  const months = monthOf(day, yearOf(day)) - 1 + count;
  return { year: yearOf(day) + Math.floor(months / 12), month: (months % 12) + 1 };
}

/** A shorter month gives its last day. */
function sameDateAfter(day: number, months: number): number {
  const [from, { year, month }] = [monthAfter(day, 0), monthAfter(day, months)];
  return (
    firstDayOf(year, month) + Math.min(day - firstDayOf(from.year, from.month), monthLength(year, month) - 1)
  );
}

export function comingWeekday(weekday: number, from: number): number {
  return from + ((weekday - weekdayOf(from) + 7) % 7);
}

export function nextMonday(today: number): number {
  return comingWeekday(0, today + 1);
}

export function requireWeekday(day: number, weekday: number | undefined): number {
  if (weekday === undefined || weekdayOf(day) === weekday) return day;
  throw new RuledOut(
    `${dateInWords(day)} is a ${weekdayName(weekdayOf(day))}, not a ${weekdayName(weekday)}. Change one of them.`,
  );
}

export function workingDaysAfter(day: number, count: number): number {
  // From a weekend, the count goes as it would from the Friday before.
  const reached = Math.min(weekdayOf(day), SATURDAY - 1) + count;
  return day - weekdayOf(day) + Math.floor(reached / SATURDAY) * 7 + (reached % SATURDAY);
}

function dayOfMonthNamed(text: string, today: number): number | undefined {
  const [, date, which] = /(\d+|last)\D* of (next|this) month$/.exec(text) ?? [];
  if (date === undefined) return undefined;
  const { year, month } = monthAfter(today, which === 'next' ? 1 : 0);
  return dayIn(year, { month, date: date === 'last' ? monthLength(year, month) : Number(date) }, text);
}

function weekdayNamed(text: string, today: number, choose: Choose): number | undefined {
  const [, which, name = ''] = /^(?:(next|this) )?([a-z]+)$/.exec(text) ?? [];
  const weekday = readWeekday(name);
  if (weekday === undefined) return undefined;
  if (which !== 'next') return comingWeekday(weekday, today);
  return choose(`${quote(text)} could be the coming ${weekdayName(weekday)} or the one after.`, [
    comingWeekday(weekday, today + 1),
    nextMonday(today) + weekday,
  ]);
}

/** The day that these words name; with no year, the next such day from today on. */
export function dayNamed(text: string, today: number, choose: Choose): number {
  if (/^\d{4}/.test(text)) {
    const read = readDateTime(text);
    return 'problem' in read ? refusePhrase(read.problem) : dayOf(read.wall);
  }
  if (text === 'today') return today;
  if (text.endsWith('of next year')) return firstDayOf(yearOf(today) + 1, 1);
  if (text.endsWith('tomorrow')) return today + (text === 'tomorrow' ? 1 : 2);
  const [, amount, unit] = /^(?:in |the )?(\d+|a|next) (day|weekday|week|month|year)s?$/.exec(text) ?? [];
  const count = /\d/.test(amount ?? '') ? Number(amount) : 1;
  if (unit === 'weekday') return workingDaysAfter(today, count);
  if (unit === 'day' || unit === 'week') return today + count * (unit === 'week' ? 7 : 1);
  if (unit) return sameDateAfter(today, count * (unit === 'year' ? 12 : 1));
  const named = calendarDateIn(text);
  if (!named) {
    return (
      dayOfMonthNamed(text, today) ??
      weekdayNamed(text, today, choose) ??
      refusePhrase(`${quote(text)} is not a date. Write it like 5 January or 2027-01-05.`)
    );
  }
  const thisYear = yearOf(today);
  const hasPassed =
    named.month < monthOf(today, thisYear) || firstDayOf(thisYear, named.month) + named.date - 1 < today;
  return dayIn(named.year ?? thisYear + (hasPassed ? 1 : 0), named, text);
}

/** What follows "starting". A week, a month or a year starts on its first day. */
export function firstDayNamed(text: string, today: number, choose: Choose): number {
  if (text.endsWith('next week')) return nextMonday(today);
  if (/^(?:the )?next (?:month|year)$/.test(text))
    return dayNamed(text.replace(/^(?:the )?/, '1st of '), today, choose);
  const date = readMonth(text.replace(/ \d{4}$/, '')) ? `1 ${text}` : text;
  const coming = dayNamed(date, today, choose);
  const named = calendarDateIn(date);
  if (!named || named.year !== undefined) return coming;
  const past = firstDayOf(yearOf(coming) - 1, named.month) + named.date - 1;
  if (today - past > RECENT_DAYS) return coming;
  return choose(`${quote(text)} could be the one just gone or the one to come.`, [past, coming]);
}

/** The month and date of words such as "5 March"; undefined for words that name one particular day. */
export function yearlyDateNamed(text: string): MonthAndDate | undefined {
  const named = calendarDateIn(text);
  if (!named || named.year !== undefined) return undefined;
  dayIn(LEAP_YEAR, named, text);
  return named;
}
