import { clockText } from '../../../src-shared/calendar-text.ts';
import type { Schedule } from '../../../src-shared/schedule.ts';
import { DAY_MINUTES, dateOfDay, range, sortedSet, weekdayNames, weekdayOf } from '../calendar.ts';
import { cronWeekdays, expressionOf } from '../conversions.ts';
import { daysByWeekday } from '../days.ts';
import { ordinalInWords } from '../english.ts';
import { firstDayNamed, nextMonday, requireWeekday } from './dates.ts';
import { refusePhrase, refuseUnstorable } from './draft.ts';
import type { Draft, Period } from './draft.ts';
import { DEFAULT_TIME, isAfterMidnight, takeTimes, windowEnds } from './hours.ts';

const ALL_WEEK = range(0, 6);
const WORKING_WEEK = range(0, 4);

export function takeWeekdays(draft: Draft, otherwise = ALL_WEEK): number[] {
  const except = draft.take('exceptWeekdays') ?? [];
  const weekdays = sortedSet(draft.take('weekdays') ?? otherwise).filter(
    (weekday) => !except.includes(weekday),
  );
  return weekdays.length > 0
    ? weekdays
    : refusePhrase(`${draft.said('exceptWeekdays')} leaves no days. Keep at least one.`);
}

/** The end of a day is given as 24:00. */
export function takeRepeatingTimes(draft: Draft, everyDay: boolean): number[] {
  const namesDay = !everyDay && draft.has('weekdays', 'exceptWeekdays', 'monthDays', 'nthWeekdays', 'date');
  const times = sortedSet(takeTimes(draft, { namesDay, mayBePlainWords: true }) ?? [DEFAULT_TIME]);
  if (!everyDay && times.some((time) => isAfterMidnight(draft, time))) {
    refusePhrase(
      `After midnight it is the next day. Name that day and leave out ${draft.said('dayParts')}, as in "Saturdays at 1am".`,
    );
  }
  return times;
}

/** Where the days cannot move on by one, the end of a day is its last minute. */
export function withinTheDay(time: number): number {
  return Math.min(time, DAY_MINUTES - 1);
}

/** Checks the number in "twice a week" against what is named. */
export function checkPerPeriod(draft: Draft, named: number): void {
  if ((draft.take('perPeriod') ?? named) === named) return;
  refusePhrase(`Say which are meant by ${draft.said('perPeriod')}, as in "twice a day at 9 and 17:00".`);
}

function takePastTheHour(draft: Draft, minutes: number): number[] | undefined {
  return minutes % 60 === 0 && minutes <= DAY_MINUTES && !draft.has('window')
    ? draft.take('minutesPast')
    : undefined;
}

export function intervalPhrase(draft: Draft, minutes: number): Schedule {
  const { unit, count } = draft.peek('period') ?? {};
  const daily = count === 1 && unit === 'day' && draft.take('period');
  const past = takePastTheHour(draft, minutes);
  const window = draft.take('window');
  const onWallClock = daily || past || window || draft.has('weekdays', 'exceptWeekdays');
  const openDays = draft.take('businessHours') ? WORKING_WEEK : ALL_WEEK;
  const weekdays = takeWeekdays(
    draft,
    daily ? draft.choose('That could be on weekdays or on all seven days.', [openDays, ALL_WEEK]) : openDays,
  );
  draft.refuseUnused('every 15 minutes from 9 to 5 on weekdays');
  if (!onWallClock) return { kind: 'interval', minutes };
  if (past && past.length > 1) {
    const times = range(0, DAY_MINUTES - 1, minutes).flatMap((hour) => past.map((minute) => hour + minute));
    return { kind: 'cron', expression: expressionOf(times, `* * ${cronWeekdays(weekdays)}`) ?? '' };
  }
  const [from, to] = window ? windowEnds(window, draft.choose) : [past?.[0] ?? 0, DAY_MINUTES - 1];
  return {
    kind: 'interval',
    minutes,
    window: { days: weekdayNames(weekdays), from: clockText(from), to: clockText(to) },
  };
}

function takeWeeklyPeriod(draft: Draft): Period {
  if (draft.has('period') || !draft.take('biweekly'))
    return draft.take('period') ?? { unit: 'day', count: 1 };
  const doubt = '"biweekly" could be every 2 weeks or twice a week.';
  const named = new Set(draft.peek('weekdays')).size;
  const count = named === 0 || named === 2 ? draft.choose(doubt, [2, 1]) : 2;
  if (count === 1 && named === 0) refusePhrase('Name the two days, as in "every Monday and Thursday".');
  return { unit: 'week', count };
}

function takeStart(draft: Draft, today: number): number | undefined {
  const text = draft.take('startsOn');
  if (text === undefined) return undefined;
  const weekday = draft.take('startsOnWeekday');
  if (text === 'next week') return nextMonday(today) + (weekday ?? 0);
  return requireWeekday(firstDayNamed(text, today, draft.choose), weekday);
}

export function weeklyPhrase(draft: Draft, today: number): Schedule {
  const { unit, count } = takeWeeklyPeriod(draft);
  if (count === 0) refusePhrase(`${draft.said('period')} is no length of time. Give a number from 1 up.`);
  if (unit === 'day' && count !== 1 && count % 7 !== 0) {
    refuseUnstorable(
      'That',
      `every ${ordinalInWords(count)} day at set times or on set days`,
      `Write "every ${count} days" alone, which counts elapsed time, or name weekdays, as in "mon, wed and fri at 9".`,
    );
  }
  const everyWeeks = unit === 'day' ? Math.ceil(count / 7) : count;
  const start = takeStart(draft, today);
  const named = takeWeekdays(draft, unit === 'day' && count === 1 ? ALL_WEEK : [weekdayOf(start ?? today)]);
  const times = takeRepeatingTimes(draft, named.length === 7 && everyWeeks === 1);
  checkPerPeriod(draft, times.length * (unit === 'week' ? named.length : 1));
  draft.refuseUnused(draft.has('window') ? 'every hour from 9 to 5' : 'every weekday at 9');
  const movesOn = everyWeeks === 1 && times[0] === DAY_MINUTES;
  const weekdays = movesOn ? named.map((weekday) => (weekday + 1) % 7) : named;
  const first = start === undefined ? undefined : daysByWeekday(named)(start) + (movesOn ? 1 : 0);
  return {
    kind: 'weekly',
    days: weekdayNames(weekdays),
    times: (movesOn ? [0] : times.map(withinTheDay)).map(clockText),
    ...(everyWeeks === 1 ? {} : { everyWeeks }),
    ...(first === undefined ? {} : { startsOn: dateOfDay(first) }),
  };
}
