import type { Schedule } from '../../src-shared/schedule.ts';
import type { Context } from '../context.ts';
import { formatLocal } from '../schedule/instants.ts';
import { compileSchedule, type Timetable } from '../schedule/timetable.ts';
import type { Zone } from '../schedule/zone.ts';
import type { StoredRoutine } from '../store/state.ts';
import { nextAfter, passingOver } from './cursor.ts';
import { anchorOf, originOf, withinDates } from './date-range.ts';

const compiled = new WeakMap<Schedule, { zone: Zone; origin: number; timetable: Timetable }>();

function compiledOnce(routine: StoredRoutine, zone: Zone): Timetable {
  const { schedule } = routine;
  const origin = originOf(routine, zone, Date.parse(routine.anchor));
  const known = compiled.get(schedule);
  if (known?.zone === zone && known.origin === origin) return known.timetable;
  const timetable = compileSchedule(schedule, zone, origin);
  compiled.set(schedule, { zone, origin, timetable });
  return timetable;
}

/** The routine's times that have no record yet. */
export function timetableOf({ zones, ledgers }: Context, routine: StoredRoutine): Timetable {
  const zone = zones.get(routine.timeZone);
  return passingOver(withinDates(compiledOnce(routine, zone), routine, zone), routine, (time) =>
    ledgers.runs
      .between(routine.id, time, time)
      .some((run) => run.trigger !== 'manual' && !(run.status === 'skipped' && run.reason === 'missed')),
  );
}

/** The routine with its first time after `after` as the next. One with no time left turns itself off. */
export function movedPast(context: Context, routine: StoredRoutine, after: number): StoredRoutine {
  const timetable = timetableOf(context, routine);
  if (!routine.enabled || routine.archived) return { ...routine, next: null };
  const next = nextAfter(timetable, context.zones.get(routine.timeZone), after);
  return { ...routine, next, enabled: next !== null, ...(next === null && { turnedOffBy: 'itself' }) };
}

export function countedFromNow(context: Context, routine: StoredRoutine): StoredRoutine {
  const now = context.clock.now();
  const zone = context.zones.get(routine.timeZone);
  const anchor = formatLocal(anchorOf(routine, zone, now), zone);
  return movedPast(context, { ...routine, anchor }, now);
}
