import { Refusal } from '../../src-shared/errors.ts';
import { DAY, durationInWords } from '../host/durations.ts';
import type { Context } from '../context.ts';
import { actionInWords } from './deferred/present.ts';
import { repeatsOf } from './deferred/timing.ts';
import { tellOwner } from '../delivery/notices.ts';
import { isOutdated, nextAfter, nextOf, wallOf } from '../routines/cursor.ts';
import { countedFromNow, movedPast, timetableOf } from '../routines/next-time.ts';
import { formatLocal } from '../schedule/instants.ts';
import type { StoredAction, StoredRoutine } from '../store/state.ts';

/**
 * A clock set back a little only delays the next times, which is right. Set back by more than a day it was wrong
 * before, and the next times that were worked out from it could be years away.
 */
export function noticeClockSetBack(context: Context): void {
  const { live, zones, clock } = context;
  const now = clock.now();
  const setBack = live.latestClock.get() - now;
  if (setBack <= DAY) return;
  live.latestClock.set(now);
  for (const routine of live.routines.all())
    if (routine.next !== null) live.routines.put(countedFromNow(context, routine));
  for (const stored of live.actions.all()) {
    // Its first time was asked for by date, and stands.
    if (stored.latestDue === undefined) continue;
    const zone = zones.get(stored.timeZone);
    const action = stored.schedule ? { ...stored, anchor: formatLocal(now, zone) } : stored;
    live.actions.put({ ...action, next: nextAfter(repeatsOf(context, action), zone, now) ?? action.next });
  }
  tellOwner(context, {
    summary: `The clock was set back by ${durationInWords(setBack)}`,
    body: 'Routines now counts every schedule from the new time. Times that already ran will not run again.',
  });
}

function rezoneRoutine(context: Context, routine: StoredRoutine): void {
  const zone = context.zones.get(routine.timeZone);
  timetableOf(context, routine);
  if (routine.next === null || !isOutdated(routine.next, zone)) return;
  const { schedule } = routine;
  const followsWallClock = schedule.kind !== 'interval' || schedule.window !== undefined;
  const sameTime = followsWallClock ? zone.instantOf(wallOf(routine.next)) : nextOf(routine);
  const moved = movedPast(context, routine, sameTime - 1);
  // A single time that was given with its offset is an instant, and only its label changes.
  context.live.routines.put(
    moved.next === null ? { ...routine, next: formatLocal(nextOf(routine), zone) } : moved,
  );
}

function rezoneAction(context: Context, action: StoredAction): void {
  const zone = context.zones.get(action.timeZone);
  repeatsOf(context, action);
  if (!isOutdated(action.next, zone)) return;
  const { schedule, latestDue } = action;
  const followsWallClock =
    latestDue !== undefined && (schedule?.kind !== 'interval' || schedule.window !== undefined);
  const sameTime = followsWallClock ? zone.instantOf(wallOf(action.next)) : nextOf(action);
  context.live.actions.put({ ...action, next: formatLocal(sameTime, zone) });
}

function unlessRefused(work: () => void, otherwise: (why: string) => void): void {
  try {
    work();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    otherwise(error.message);
  }
}

/** Corrects next times that were worked out under older zone rules, and stops what these rules cannot read at all. */
export function applyZoneRules(context: Context): void {
  const { live } = context;
  for (const routine of live.routines.all().filter(({ next }) => next !== null)) {
    unlessRefused(
      () => rezoneRoutine(context, routine),
      (why) => {
        live.routines.put({ ...routine, enabled: false, turnedOffBy: 'itself', next: null });
        const place = { view: 'routine', routineId: routine.id } as const;
        tellOwner(context, {
          summary: `“${routine.name}” was turned off`,
          body: `Its schedule cannot be read. ${why}`,
          place,
        });
      },
    );
  }
  for (const action of live.actions.all()) {
    unlessRefused(
      () => rezoneAction(context, action),
      (why) => {
        live.actions.delete(action.id);
        const body = `${actionInWords(context, action)}, set for ${action.next}, has a schedule that cannot be read. ${why}`;
        tellOwner(context, { summary: 'A scheduled action was deleted', body });
      },
    );
  }
}
