/** The POSIX TZ string that ends a TZif file and governs all later years, such as `EST5EDT,M3.2.0,M11.1.0`. */
import { DAY_MS, HOUR_MS, firstDayOf, isLeapYear, monthLength, weekdayOf } from '../calendar.ts';
import type { OffsetChange } from '../zone.ts';

/** A year's changes, which may come in either order. */
export type FooterRule = (year: number) => OffsetChange[];

const NAME = String.raw`(?:[A-Za-z]{3,}|<[^>]+>)`;
const SPAN = String.raw`([+-]?\d{1,3}(?::\d\d?){0,2})`;
const WHEN = String.raw`,(J?\d{1,3}|M\d\d?\.[1-5]\.[0-6])(?:/${SPAN})?`;
const FOOTER = new RegExp(`^${NAME}${SPAN}(?:${NAME}${SPAN}?${WHEN}${WHEN})?$`);

function spanMs(text: string): number {
  const [hours = 0, minutes = 0, seconds = 0] = text.split(':').map((part) => Math.abs(Number(part)));
  return (text.startsWith('-') ? -1000 : 1000) * (hours * 3600 + minutes * 60 + seconds);
}

function dayIn(year: number, date: string): number {
  if (date.startsWith('M')) {
    const [month = 1, week = 1, fromSunday = 0] = date.slice(1).split('.').map(Number);
    const first = firstDayOf(year, month);
    const into = ((fromSunday + 13 - weekdayOf(first)) % 7) + (week - 1) * 7;
    return first + (into < monthLength(year, month) ? into : into - 7);
  }
  if (!date.startsWith('J')) return firstDayOf(year, 1) + Number(date);
  // The J form counts from 1 and never counts 29 February.
  const count = Number(date.slice(1));
  return firstDayOf(year, 1) + count - (count >= 60 && isLeapYear(year) ? 0 : 1);
}

/** The offset outside summer time; undefined for a text that is no such string. */
export function standardOffsetOf(footer: string): number | undefined {
  const text = FOOTER.exec(footer)?.[1];
  return text === undefined ? undefined : 0 - spanMs(text);
}

export function parseFooterRule(footer: string): FooterRule | undefined {
  if (footer === '') return () => [];
  const match = FOOTER.exec(footer);
  if (!match) return undefined;
  const [, standardText = '0', summerText, startDate, startTime = '2', endDate, endTime = '2'] = match;
  if (startDate === undefined || endDate === undefined) return () => [];
  // POSIX counts offsets westwards.
  const standard = 0 - spanMs(standardText);
  const summer = summerText === undefined ? standard + HOUR_MS : 0 - spanMs(summerText);
  return (year) => [
    { at: dayIn(year, startDate) * DAY_MS + spanMs(startTime) - standard, offset: summer },
    { at: dayIn(year, endDate) * DAY_MS + spanMs(endTime) - summer, offset: standard },
  ];
}
