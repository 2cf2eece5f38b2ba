import { PLACE_PARAMETER } from '../../src-shared/bridge.ts';
import type { Place } from '../../src-shared/notice.ts';
import { watchAbsence } from '../home/absence.ts';
import { grants, permissionRequests } from '../permissions/records.ts';
import { on } from '../protocol/call.ts';
import { bots, deferredActions, notices, routines, settings, storage } from '../protocol/records.ts';
import { startViewerClock } from '../time/viewer.ts';
import { HOME, navigate, useNavigation } from './navigation.ts';
import { onShortcut } from './shortcuts.ts';

/** Starts all that keeps the window current, and returns a function that stops it. */
export function connect(): () => void {
  // Only the desktop code writes this parameter.
  const first: Place | null = JSON.parse(new URLSearchParams(location.search).get(PLACE_PARAMETER) ?? 'null');
  useNavigation.setState({ current: first ?? HOME, discard: null, wanted: null });
  window.addEventListener('keydown', onShortcut);
  const stops = [
    () => window.removeEventListener('keydown', onShortcut),
    on('window.navigate', ({ place }) => navigate(place)),
    startViewerClock(),
    watchAbsence(),
    ...[bots, routines, notices, settings, storage, deferredActions, permissionRequests, grants].map((live) =>
      live.start(),
    ),
  ];
  return () => stops.forEach((stop) => stop());
}
