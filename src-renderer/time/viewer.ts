import { useMemo } from 'react';
import { create } from 'zustand';
import { isError } from '../../src-shared/errors.ts';
import { call } from '../protocol/call.ts';
import { formatDay, formatDayAndTime, formatTime } from './format.ts';
import { type Wall, wallIn, type ZoneOffsets } from './wall.ts';

/** How soon "Tomorrow" becomes "Today" after midnight. */
const TICK_MS = 30_000;

interface ViewerState {
  zone: ZoneOffsets;
  now: number;
  loaded: boolean;
  error: string | null;
}

export const useViewerState = create<ViewerState>(() => ({
  zone: { timeZone: 'UTC', offsets: [] },
  now: Date.now(),
  loaded: false,
  error: null,
}));

export async function loadViewerZone(): Promise<void> {
  const reply = await call('zones.offsets', {});
  useViewerState.setState(
    isError(reply) ? { error: reply.error.message } : { zone: reply, loaded: true, error: null },
  );
}

export function startViewerClock(): () => void {
  const tick = (): void => useViewerState.setState({ now: Date.now() });
  // A laptop may have been carried to another zone since the window last had the focus.
  const reload = (): void => void loadViewerZone();
  const timer = setInterval(tick, TICK_MS);
  window.addEventListener('focus', reload);
  tick();
  reload();
  return () => {
    clearInterval(timer);
    window.removeEventListener('focus', reload);
  };
}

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
