import { clockText } from '../../../src-shared/calendar-text.ts';
import type { Schedule } from '../../../src-shared/schedule.ts';
import { DAY_MINUTES, dateOfDay, range, sortedSet, weekdayNames, weekdayOf } from '../calendar.ts';
import { cronWeekdays, expressionOf } from '../conversions.ts';
import { daysByWeekday } from '../days.ts';
import { dayNamed } from './dates.ts';
import { refusePhrase } from './draft.ts';
import type { Draft } from './draft.ts';
import { DAWN, DEFAULT_TIME, takeTimes, windowEnds } from './hours.ts';

const ALL_WEEK = range(0, 6);

export function takeWeekdays(draft: Draft, otherwise = ALL_WEEK): number[] {
  const except = draft.take('exceptWeekdays') ?? [];
  const weekdays = sortedSet(draft.take('weekdays') ?? otherwise).filter(
    (weekday) => !except.includes(weekday),
  );
  return weekdays.length > 0
    ? weekdays
    : refusePhrase(`${draft.said('exceptWeekdays')} leaves no days. Keep at least one.`);
}

export function takeRepeatingTimes(draft: Draft, everyDay: boolean): number[] {
  const times = sortedSet(takeTimes(draft) ?? [DEFAULT_TIME]);
  if (!everyDay && draft.peek('dayParts')?.includes('night') && times.some((time) => time < DAWN)) {
    refusePhrase(
      'After midnight it is the next day. Name that day and leave out "night", as in "Saturdays at 1am".',
    );
  }
  return times;
}

/** Checks the number in "twice a week" against what is named. */
export function checkPerPeriod(draft: Draft, named: number): void {
  if ((draft.take('perPeriod') ?? named) === named) return;
  refusePhrase(`Say which are meant by ${draft.said('perPeriod')}, as in "twice a day at 9 and 17:00".`);
}

function takePastTheHour(draft: Draft, minutes: number): number[] | undefined {
  return minutes % 60 === 0 && !draft.has('window') ? draft.take('minutesPast') : undefined;
}

export function intervalPhrase(draft: Draft, minutes: number): Schedule {
  const { unit, count } = draft.peek('period') ?? {};
  const daily = count === 1 && unit === 'day' && draft.take('period');
  const past = takePastTheHour(draft, minutes);
  const window = draft.take('window');
  const onWallClock = daily || past || window || draft.has('weekdays', 'exceptWeekdays');
  const weekdays = takeWeekdays(draft);
  draft.refuseUnused('every 15 minutes from 9 to 5 on weekdays');
  if (!onWallClock) return { kind: 'interval', minutes };
  if (past && past.length > 1) {
    const times = range(0, DAY_MINUTES - 1, minutes).flatMap((hour) => past.map((minute) => hour + minute));
    return { kind: 'cron', expression: expressionOf(times, `* * ${cronWeekdays(weekdays)}`) ?? '' };
  }
  const [from, to] = window ? windowEnds(window) : [past?.[0] ?? 0, DAY_MINUTES - 1];
  return {
    kind: 'interval',
    minutes,
    window: { days: weekdayNames(weekdays), from: clockText(from), to: clockText(to) },
  };
}

export function weeklyPhrase(draft: Draft, today: number): Schedule {
  const { unit = 'day', count = 1 } = draft.take('period') ?? {};
  if (unit === 'day' && count !== 1 && (count % 7 !== 0 || count === 0)) {
    refusePhrase(
      `${draft.said('period')} counts elapsed time, so it cannot have days or a time of day. Leave them out, or name weekdays, as in "mon, wed and fri at 9".`,
    );
  }
  const everyWeeks = unit === 'day' ? Math.ceil(count / 7) : count;
  const startText = draft.take('startsOn');
  const start = startText === undefined ? undefined : dayNamed(startText, today);
  const weekdays = takeWeekdays(
    draft,
    unit === 'day' && count === 1 ? ALL_WEEK : [weekdayOf(start ?? today)],
  );
  const times = takeRepeatingTimes(draft, weekdays.length === 7);
  checkPerPeriod(draft, times.length * (unit === 'week' ? weekdays.length : 1));
  draft.refuseUnused(draft.has('window') ? 'every hour from 9 to 5' : 'every weekday at 9');
  return {
    kind: 'weekly',
    days: weekdayNames(weekdays),
    times: times.map(clockText),
    ...(everyWeeks === 1 ? {} : { everyWeeks }),
    ...(start === undefined ? {} : { startsOn: dateOfDay(daysByWeekday(weekdays)(start)) }),
  };
}
