const DAY_NAMES = ['Sun', 'Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat'];
const UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['m', 60],
  ['s', 1],
] as const;

/** `Mon 2027-01-04 09:00`, read straight from a time with its offset, so this Node's zone data plays no part. */
export function wallTime(local: string): string {
  const date = local.slice(0, 10);
  return `${DAY_NAMES[new Date(date).getUTCDay()]} ${date} ${local.slice(11, 16)}`;
}

/** The wall time, with its zone named unless that is the computer's. */
export function zonedTime(local: string, zone: string, computerZone: string): string {
  return zone === computerZone ? wallTime(local) : `${wallTime(local)} ${zone}`;
}

/** `2027-01-04 09:00:05` on this computer's clock, for lines of a log. */
export function stamp(now: Date): string {
  const shifted = new Date(now.getTime() - now.getTimezoneOffset() * 60_000);
  return shifted.toISOString().slice(0, 19).replace('T', ' ');
}

/** The two largest units: `2d 3h`, `5m 10s`, `40ms`. */
export function span(ms: number): string {
  if (ms < 1000) return `${Math.max(0, Math.round(ms))}ms`;
  let seconds = Math.round(ms / 1000);
  const first = UNITS.findIndex(([, size]) => seconds >= size);
  const parts = UNITS.slice(first, first + 2).map(([unit, size]) => {
    const count = Math.floor(seconds / size);
    seconds -= count * size;
    return count > 0 ? `${count}${unit}` : '';
  });
  return parts.join(' ').trim();
}

/** `in 2d 3h` or `5m ago`. */
export function fromNow(instant: string, now: number): string {
  const ms = Date.parse(instant) - now;
  if (Math.abs(ms) < 1000) return 'just now';
  return ms > 0 ? `in ${span(ms)}` : `${span(-ms)} ago`;
}
