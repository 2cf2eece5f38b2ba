import { LOCALE_PARAMETER } from '../../src-shared/bridge.ts';
import { WEEKDAY_NAMES, WEEKDAYS } from '../../src-shared/calendar-text.ts';
import type { Weekday } from '../../src-shared/schedule.ts';

const locale = new Intl.Locale(
  new URLSearchParams(location.search).get(LOCALE_PARAMETER) ?? navigator.language,
);

/** The window is written in English, so another language lends only its clock and its week. */
export const LANGUAGE = locale.language === 'en' ? locale.baseName : 'en-GB';

export const TWELVE_HOUR =
  new Intl.DateTimeFormat(locale, { hour: 'numeric' }).resolvedOptions().hour12 === true;

const firstDay = locale.getWeekInfo().firstDay - 1;

export const WEEK: Weekday[] = [...WEEKDAYS.slice(firstDay), ...WEEKDAYS.slice(0, firstDay)];

export function weekdayName(day: Weekday): string {
  return WEEKDAY_NAMES[WEEKDAYS.indexOf(day)] ?? day;
}
