import { DAY_MS } from './calendar.ts';

export interface OffsetChange {
  at: number;
  /** The offset from `at` on. */
  offset: number;
}

/** Instants are epoch milliseconds, and offsets are milliseconds east of UTC. */
export interface Zone {
  name: string;
  offsetAt(instant: number): number;
  /** `wall` is a local time read as if UTC. A skipped time gives the instant of the jump, a repeated one the first. */
  instantOf(wall: number): number;
  /** The changes after `from`, through `to`. */
  changesBetween(from: number, to: number): OffsetChange[];
}

/** The offset at the start of a stretch of time, and its changes after that, through the end. */
export interface Stretch {
  offset: number;
  changes: OffsetChange[];
}

/** A source of zone rules. It may be slow: a zone asks once for each stretch. */
export type ZoneRules = (from: number, to: number) => Stretch;

/** About 13 months. */
const STRETCH_MS = 2 ** 35;
const CACHED_STRETCHES = 128;

export function createZone(name: string, rules: ZoneRules): Zone {
  const stretches = new Map<number, Stretch>();

  function stretch(index: number): Stretch {
    let found = stretches.get(index);
    if (!found) {
      if (stretches.size >= CACHED_STRETCHES) stretches.clear();
      found = rules(index * STRETCH_MS, (index + 1) * STRETCH_MS);
      stretches.set(index, found);
    }
    return found;
  }

  function offsetAt(instant: number): number {
    const around = stretch(Math.floor(instant / STRETCH_MS) | 0);
    let offset = around.offset;
    for (const change of around.changes) {
      if (change.at > instant) break;
      offset = change.offset;
    }
    return offset;
  }

  function changesBetween(from: number, to: number): OffsetChange[] {
    const changes = [];
    for (let index = Math.floor(from / STRETCH_MS); index * STRETCH_MS < to; index++) {
      for (const change of stretch(index).changes)
        if (change.at > from && change.at <= to) changes.push(change);
    }
    return changes;
  }

  function instantOf(wall: number): number {
    // No offset reaches a whole day, so the answer lies within a day of `wall`.
    const before = offsetAt(wall - DAY_MS);
    let instant = wall - before;
    if (offsetAt(wall + DAY_MS) === before) return instant;
    for (const change of changesBetween(wall - DAY_MS, wall + DAY_MS)) {
      if (instant < change.at) break;
      instant = Math.max(change.at, wall - change.offset);
    }
    return instant;
  }

  return { name, offsetAt, instantOf, changesBetween };
}

export function wallOf(instant: number, zone: Zone): number {
  return instant + zone.offsetAt(instant);
}
