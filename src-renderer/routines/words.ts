import type { Bot } from '../../src-shared/bot.ts';
import type { Routine } from '../../src-shared/routine.ts';
import type { Settings } from '../../src-shared/settings.ts';
import { counted, onLocalClock, zoneWords } from '../time/format.ts';
import type { Viewer } from '../time/viewer.ts';
import { turnedItselfOff } from './filter.ts';

/** Names the zone when it is not the viewer's, unless the schedule is elapsed time and has no use for one. */
export function scheduleWords({ words, schedule, timeZone }: Routine, viewer: Viewer): string {
  const zoneMatters = timeZone !== viewer.timeZone && (schedule.kind !== 'interval' || schedule.window);
  return onLocalClock(words) + (zoneMatters ? `, ${zoneWords(timeZone)}` : '');
}

/** Why a routine has no next time. */
export function idleWords({ archived, enabled }: Routine): string {
  if (archived) return 'Archived';
  return enabled ? 'No more times' : 'Off';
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

export interface Warning {
  title: string;
  text: string;
}

export function warningOf(routine: Routine, viewer: Viewer): Warning | undefined {
  const { archived, enabled, failures, overdue, lastSuccessAt } = routine;
  if (archived) return undefined;
  if (turnedItselfOff(routine)) {
    return {
      title: 'Turned itself off',
      text: `It failed ${failures === 1 ? 'once' : `${counted(failures, 'time')} in a row`}. Turn it on again once that is fixed.`,
    };
  }
  if (!enabled || !overdue) return undefined;
  return {
    title: 'No recent success',
    text: lastSuccessAt
      ? `Its last success: ${viewer.dayAndTime(lastSuccessAt)}.`
      : 'It has never succeeded.',
  };
}
