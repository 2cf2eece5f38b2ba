import { WEEKDAY_NAMES, offsetText, readDateTime } from '../../src-shared/calendar-text.ts';
import { Refusal } from '../../src-shared/errors.ts';
import { MINUTE_MS, dayOf, weekdayOf } from './calendar.ts';
import { wallInWords } from './english.ts';
import { wallOf } from './zone.ts';
import type { Zone } from './zone.ts';

/** RFC 3339 in UTC, with a fraction only where the instant has one. */
export function formatInstant(instant: number): string {
  return new Date(instant).toISOString().replace('.000Z', 'Z');
}

/** The format has no seconds in an offset, which a few zones had long ago. */
export function writtenOffsetAt(instant: number, zone: Zone): number {
  return Math.round(zone.offsetAt(instant) / MINUTE_MS) * MINUTE_MS;
}

/** RFC 3339 with the zone's offset. */
export function formatLocal(instant: number, zone: Zone): string {
  const offset = writtenOffsetAt(instant, zone);
  return formatInstant(instant + offset).slice(0, -1) + offsetText(offset);
}

/** ISO 8601. With no offset it is read in `zone`, by the same rules as a schedule's times. */
export function parseInstant(text: string, zone: Zone & { problem?: string }, field: string): number {
  const read = readDateTime(text);
  if ('problem' in read) throw new Refusal('invalid_params', read.problem, field);
  if (read.offset === undefined && zone.problem)
    throw new Refusal(
      'invalid_params',
      `${zone.problem} Give the time with its offset, such as +01:00.`,
      field,
    );
  return read.offset === undefined ? zone.instantOf(read.wall) : read.wall - read.offset;
}

/** Such as "Friday 25 December 2026 at 9:00". */
export function instantInWords(instant: number, zone: Zone): string {
  const wall = Math.floor(wallOf(instant, zone) / MINUTE_MS) * MINUTE_MS;
  return `${WEEKDAY_NAMES[weekdayOf(dayOf(wall))]} ${wallInWords(wall)}`;
}
