import type { AgendaEntry } from '../../../src-shared/overview.ts';
import { DAY } from '../../host/durations.ts';
import type { Context } from '../../context.ts';
import { formatLocal } from '../../schedule/instants.ts';
import { entryOf, type Track, tracksOf } from './tracks.ts';

/** The earliest instant at which the reason for skipping `time` no longer holds. */
function endOfSkip({ live, zones }: Context, track: Track, time: number): number | undefined {
  switch (track.skipAt(time)) {
    case undefined:
      return undefined;
    case 'paused':
      return Infinity;
    case 'all_paused':
      return Date.parse(live.settings.get().pausedUntil ?? '') || Infinity;
    case 'skip_date': {
      const zone = zones.get(live.routines.get(track.id)?.timeZone ?? 'UTC');
      return Math.max(time + 1, zone.instantOf(Date.parse(formatLocal(time, zone).slice(0, 10)) + DAY));
    }
    default:
      return time + 1;
  }
}

function firstToRun(context: Context, track: Track): number {
  let time = track.timeFrom(-Infinity);
  while (time < Infinity) {
    const end = endOfSkip(context, track, time);
    if (end === undefined) break;
    time = end < Infinity ? track.timeFrom(end) : end;
  }
  return time;
}

export function nextEntries(context: Context, count: number): AgendaEntry[] {
  return tracksOf(context)
    .map((track) => ({ track, at: firstToRun(context, track) }))
    .filter(({ at }) => at < Infinity)
    .sort((a, b) => a.at - b.at)
    .slice(0, count)
    .map(({ track, at }) => entryOf(track, { at, status: 'coming' }));
}
