import type { AgendaEntry } from '../../../src-shared/overview.ts';
import { startOfNextDay } from '../../schedule/place.ts';
import type { Stored } from '../../store/store.ts';
import { entryOf, type Timeline, timelinesOf } from './timelines.ts';

/** The earliest instant at which the reason for skipping `time` no longer holds. */
function endOfSkip(
  { routines, zones, settings }: Stored,
  timeline: Timeline,
  time: number,
): number | undefined {
  switch (timeline.skipAt(time)) {
    case undefined:
      return undefined;
    case 'paused':
      return Infinity;
    case 'all_paused':
      return Date.parse(settings().pausedUntil ?? '') || Infinity;
    case 'skip_date': {
      const zone = zones.get(routines.get(timeline.id)?.timeZone ?? 'UTC');
      return startOfNextDay(time, zone);
    }
    default:
      return time + 1;
  }
}

function firstToRun(stored: Stored, timeline: Timeline): number {
  let time = timeline.timeFrom(-Infinity);
  while (time < Infinity) {
    const end = endOfSkip(stored, timeline, time);
    if (end === undefined) break;
    time = end < Infinity ? timeline.timeFrom(end) : end;
  }
  return time;
}

export function nextEntries(stored: Stored, count: number): AgendaEntry[] {
  return timelinesOf(stored)
    .map((timeline) => ({ timeline, at: firstToRun(stored, timeline) }))
    .filter(({ at }) => at < Infinity)
    .sort((a, b) => a.at - b.at)
    .slice(0, count)
    .map(({ timeline, at }) => entryOf(timeline, { at, status: 'coming' }));
}
