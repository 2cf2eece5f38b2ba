import { useMemo } from 'react';
import { formatDay, formatDayAndTime, formatTime } from './format.ts';
import { useViewerState } from './viewer-state.ts';
import { type Wall, wallIn } from './wall.ts';

/** Instants as the person at this computer reads them. */
export interface Viewer {
  timeZone: string;
  now: Wall;
  wall(instant: string): Wall;
  time(instant: string): string;
  day(instant: string): string;
  dayAndTime(instant: string): string;
}

export function useViewer(): Viewer {
  const state = useViewerState();
  return useMemo(() => {
    const now = wallIn(state.zone, state.now);
    const wall = (instant: string): Wall => wallIn(state.zone, instant);
    return {
      timeZone: state.zone.timeZone,
      now,
      wall,
      time: (instant) => formatTime(wall(instant)),
      day: (instant) => formatDay(wall(instant), now),
      dayAndTime: (instant) => formatDayAndTime(wall(instant), now),
    };
  }, [state]);
}
