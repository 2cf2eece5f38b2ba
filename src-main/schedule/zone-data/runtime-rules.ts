import { DAY_MS } from '../calendar.ts';
import type { OffsetChange, ZoneRules } from '../zone.ts';

/** Intl tells offsets but not changes, so they are searched for. The closest two in the database are a week apart. */
const PROBE_MS = 4 * DAY_MS;

/** The rules bundled with the runtime, under the runtime's own name for the zone. */
export function runtimeZone(name: string): { name: string; rules: ZoneRules } | undefined {
  let format: Intl.DateTimeFormat;
  try {
    format = new Intl.DateTimeFormat('en-US', {
      timeZone: name,
      timeZoneName: 'longOffset',
      year: 'numeric',
    });
  } catch {
    return undefined;
  }

  function offsetAt(instant: number): number {
    const [, sign, hours = 0, minutes = 0, seconds = 0] =
      /GMT([+-])(\d\d):(\d\d)(?::(\d\d))?/.exec(format.format(instant)) ?? [];
    const size = (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds)) * 1000;
    return sign === '-' ? -size : size;
  }

  function firstChange(low: number, high: number, offset: number): OffsetChange {
    while (high - low > 1) {
      const middle = Math.floor((low + high) / 2);
      if (offsetAt(middle) === offset) low = middle;
      else high = middle;
    }
    return { at: high, offset: offsetAt(high) };
  }

  const rules: ZoneRules = (from, to) => {
    const first = offsetAt(from);
    const changes = [];
    for (let reached: OffsetChange = { at: from, offset: first }; reached.at < to;) {
      const probe = Math.min(reached.at + PROBE_MS, to);
      if (offsetAt(probe) === reached.offset) {
        reached = { at: probe, offset: reached.offset };
      } else {
        reached = firstChange(reached.at, probe, reached.offset);
        changes.push(reached);
      }
    }
    return { offset: first, changes };
  };

  return { name: format.resolvedOptions().timeZone, rules };
}
