import { clockText } from '../../../src-shared/calendar-text.ts';
import { WEEKDAYS } from '../../../src-shared/schedule.ts';
import type { Schedule } from '../../../src-shared/schedule.ts';
import { range, sortedSet } from '../calendar.ts';
import { cronList, cronNthWeekday, cronWeekdays, expressionOf } from '../conversions.ts';
import { yearlyDateNamed } from './dates.ts';
import { refusePhrase, refuseUnstorable } from './draft.ts';
import type { Draft } from './draft.ts';
import { checkPerPeriod, takeRepeatingTimes, takeWeekdays, withinTheDay } from './repeating-phrase.ts';

const EXAMPLE = 'the first Monday of every month at 9';

/** The last day of a quarter is in its third month. */
function takeFirstMonth(draft: Draft): number {
  if (!draft.take('quarters')) return 1;
  const days = [
    ...(draft.peek('monthDays') ?? []),
    ...(draft.peek('nthWeekdays') ?? []).map(({ nth }) => nth),
  ];
  if (!days.includes('last')) return 1;
  if (days.every((day) => day === 'last')) return 3;
  return refusePhrase('A quarter starts and ends in different months. Make one routine for each end.');
}

/** Undefined for all twelve. */
function takeMonths(draft: Draft, dateMonth: number | undefined): number[] | undefined {
  const named = dateMonth === undefined ? draft.take('months') : [dateMonth];
  const { unit = 'month', count = 1 } = draft.take('period') ?? {};
  if (dateMonth !== undefined && draft.has('period') && unit === 'month') {
    refusePhrase(
      `${draft.said('date')} comes once a year, so it does not fit with ${draft.said('period')}. Write "every year on 5 March" or "every month on the 5th".`,
    );
  }
  if (named && count === 1) return sortedSet(named);
  if (unit === 'year' && count === 1)
    refusePhrase('Say which day of the year, as in "every year on 5 March".');
  if (unit === 'year' && count > 1)
    refuseUnstorable(draft.said('period'), 'passing over whole years', 'Give one date, with its year.');
  if (unit === 'month' && count > 1 && 12 % count !== 0) {
    refuseUnstorable(
      draft.said('period'),
      'different months from one year to the next',
      'Name the months, as in "the 1st of January and July".',
    );
  }
  if (named || unit !== 'month' || count === 0) {
    refusePhrase(
      `${draft.said('period')} does not fit with the rest. Name the months, as in "the 1st of January and July".`,
    );
  }
  return count === 1 ? undefined : range(takeFirstMonth(draft), 12, count);
}

/** Schedules that go by the month. What `monthly` cannot say, such as two dates or only some months, becomes cron. */
export function monthlyPhrase(draft: Draft): Schedule {
  draft.take('ofMonth');
  draft.take('everyNth');
  const yearly = yearlyDateNamed(draft.peek('date') ?? '');
  if (yearly) draft.take('date');
  const unit = draft.peek('period')?.unit;
  const months = takeMonths(draft, yearly?.month);
  const nthWeekdays = draft.take('nthWeekdays') ?? [];
  const named = [...new Set([...(draft.take('monthDays') ?? []), ...(yearly ? [yearly.date] : [])])];
  const byWeekday = named.length + nthWeekdays.length === 0 && unit !== 'month' && unit !== 'year' && months;
  const weekdays = byWeekday && (unit === 'day' || draft.has('weekdays')) ? takeWeekdays(draft) : undefined;
  const dates = weekdays || named.length + nthWeekdays.length > 0 ? named : [1];
  if (!weekdays && (unit === 'day' || unit === 'week')) {
    refusePhrase(`${draft.said('period')} does not fit with a day of the month. Leave one of them out.`);
  }
  const times = takeRepeatingTimes(draft, weekdays?.length === 7).map(withinTheDay);
  checkPerPeriod(draft, times.length * Math.max(1, dates.length + nthWeekdays.length));

  const [nth] = nthWeekdays;
  const isPlain = !months && dates.length + nthWeekdays.length === 1;
  if (isPlain && draft.peek('shortMonths') === (nth ? 'passed over' : 'last day')) draft.take('shortMonths');
  draft.refuseUnused(EXAMPLE);
  if (isPlain) {
    const day = nth ? { nth: nth.nth, weekday: WEEKDAYS[nth.weekday] ?? 'mon' } : (dates[0] ?? 1);
    return { kind: 'monthly', day, times: times.map(clockText) };
  }

  const dateField = dates.map((date) => (date === 'last' ? 'L' : date)).join(',') || '*';
  const weekdayField = weekdays ? cronWeekdays(weekdays) : nthWeekdays.map(cronNthWeekday).join(',') || '*';
  const expression =
    expressionOf(times, `${dateField} ${months ? cronList(months) : '*'} ${weekdayField}`) ??
    refusePhrase(
      'On such days, all times must have the same minutes, as in 9:30 and 17:30. Or make a routine for each.',
    );
  return { kind: 'cron', expression };
}
