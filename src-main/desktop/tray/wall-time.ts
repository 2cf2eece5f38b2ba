import type { Result } from '../../../src-shared/protocol.ts';
import { MINUTE } from '../../host/durations.ts';

export type ZoneOffsets = Result<'zones.offsets'>;

/**
 * Prints a wall time of the core's as it stands, since the runtime's own zone rules may be out of date.
 * Never "today" or "in 5 minutes": those go stale, and would need a timer to keep them true.
 */
export function wallInWords(wall: string): string {
  return new Date(`${wall.slice(0, 16)}Z`).toLocaleString(undefined, {
    timeZone: 'UTC',
    weekday: 'short',
    day: 'numeric',
    month: 'short',
    hour: 'numeric',
    minute: '2-digit',
  });
}

export function wallAt(instant: number, { offsets }: ZoneOffsets): string {
  const offset = offsets.findLast(({ from }) => Date.parse(from) <= instant)?.offsetMinutes ?? 0;
  return new Date(instant + offset * MINUTE).toISOString();
}
