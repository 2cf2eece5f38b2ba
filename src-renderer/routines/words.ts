import type { Bot } from '../../src-shared/bot.ts';
import type { Routine } from '../../src-shared/routine.ts';
import { cityOf, onLocalClock } from '../time/format.ts';
import type { Viewer } from '../time/viewer.ts';

/** Names the zone when it is not the viewer's, unless the schedule is elapsed time and has no use for one. */
export function scheduleWords({ words, schedule, timeZone }: Routine, viewer: Viewer): string {
  const zoneMatters = timeZone !== viewer.timeZone && (schedule.kind !== 'interval' || schedule.window);
  return onLocalClock(words) + (zoneMatters ? `, ${cityOf(timeZone)} time` : '');
}

export function nextWords(routine: Routine, bot: Bot | undefined, viewer: Viewer): string {
  if (routine.archived) return 'Archived';
  if (!routine.enabled) return 'Off';
  if (bot?.paused) return 'Bot paused';
  return routine.nextRunAt ? viewer.dayAndTime(routine.nextRunAt) : 'No more times';
}
