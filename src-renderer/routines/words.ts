import type { Bot } from '../../src-shared/bot.ts';
import type { Routine } from '../../src-shared/routine.ts';
import type { Settings } from '../../src-shared/settings.ts';
import { isOff } from '../../src-shared/standing.ts';
import { onLocalClock, zoneWords } from '../time/format.ts';
import type { Viewer } from '../time/viewer.ts';

/** Names the zone when it is not the viewer's, unless the schedule is elapsed time and has no use for one. */
export function scheduleWords({ words, schedule, timeZone }: Routine, viewer: Viewer): string {
  const zoneMatters = timeZone !== viewer.timeZone && (schedule.kind !== 'interval' || schedule.window);
  return onLocalClock(words) + (zoneMatters ? `, ${zoneWords(timeZone)}` : '');
}

/** Why a routine has no next time. */
export function idleWords({ standing }: Routine): string {
  if (standing.is === 'archived') return 'Archived';
  return isOff(standing) ? 'Off' : 'No more times';
}

/** Why its next time will not run, where that is known already. */
export function skipWords(
  routine: Routine,
  bot: Bot | undefined,
  settings: Settings | undefined,
): string | undefined {
  const { nextRunAt, nextRunAtLocal, skipDates, skipNext } = routine;
  const until = settings?.pausedUntil;
  if (!nextRunAt || !nextRunAtLocal) return undefined;
  if (bot?.paused) return 'Bot paused';
  if (until && (until === 'resumed' || Date.parse(nextRunAt) < Date.parse(until))) return 'All paused';
  return skipNext || skipDates.includes(nextRunAtLocal.slice(0, 10)) ? 'Will be skipped' : undefined;
}
