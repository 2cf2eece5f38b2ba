import { DAY } from '../../host/durations.ts';
import type { Context } from '../../context.ts';
import { passingOver, wallOf } from '../../routines/cursor.ts';
import { compileSchedule, type Timetable } from '../../schedule/timetable.ts';
import type { Zone } from '../../schedule/zone.ts';
import type { StoredAction } from '../../store/state.ts';

const NEVER_AGAIN: Timetable = { next: () => undefined };

/** Not a weekly schedule, because `at` may have seconds. */
function dailyAt(wall: number, zone: Zone): Timetable {
  return {
    next(after) {
      let day = Math.floor((after + zone.offsetAt(after) - wall) / DAY);
      while (zone.instantOf(wall + day * DAY) <= after) day++;
      return zone.instantOf(wall + day * DAY);
    },
  };
}

/** When an action fires again, after its first time. */
export function repeatsOf({ zones, ledgers }: Context, action: StoredAction): Timetable {
  const zone = zones.get(action.timeZone);
  if (action.one_shot) return NEVER_AGAIN;
  const timetable = action.schedule
    ? compileSchedule(action.schedule, zone, Date.parse(action.anchor))
    : dailyAt(wallOf(action.anchor), zone);
  return passingOver(timetable, action, (time) => ledgers.firings.between(action.id, time, time).length > 0);
}
