export const UNIT_SECONDS = { seconds: 1, minutes: 60, hours: 3600, days: 86_400 };
export type Unit = keyof typeof UNIT_SECONDS;

export interface Amount {
  count: string;
  unit: Unit;
}

/** No field allows it, so the core refuses it with the range that it does allow. NaN would cross a socket as null. */
const UNREADABLE = -1;

/** Takes a decimal comma, other scripts' digits and a currency sign. `1,000` is ambiguous, and so unreadable. */
function numberOf(typed: string): number {
  const plain = typed
    .normalize('NFKC')
    .replace(/\p{Sc}/u, '')
    .trim()
    .replace(/,(?=\d\d?$)/, '.');
  return /^(\d+\.?\d*|\.\d+)$/.test(plain) ? Number(plain) : UNREADABLE;
}

/** An empty field means "none". */
export function optionalNumber(typed: string): number | null {
  return typed.trim() ? numberOf(typed) : null;
}

export function amountOf(seconds: number): Amount {
  const unit =
    (['days', 'hours', 'minutes'] as const).find((each) => seconds % UNIT_SECONDS[each] === 0) ?? 'seconds';
  return { count: String(seconds / UNIT_SECONDS[unit]), unit };
}

export function secondsOf({ count, unit }: Amount): number {
  return Math.round(numberOf(count) * UNIT_SECONDS[unit]);
}

export function optionalMinutes(amount: Amount): number | null {
  return amount.count.trim() ? secondsOf(amount) / 60 : null;
}

export function spanWords(seconds: number): string {
  const { count, unit } = amountOf(seconds);
  return `${count} ${count === '1' ? unit.slice(0, -1) : unit}`;
}
