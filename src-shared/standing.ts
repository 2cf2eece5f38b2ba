import type { Standing } from './routine.ts';

/** Somebody or something turned it off. One that only has no time left is not off: a new date sets it going. */
export function isOff({ is }: Standing): boolean {
  return is === 'off' || is === 'turned_itself_off';
}

/** `Failed 3 times in a row. The script exited with code 2.` */
export function standingWithCause({ words, detail }: Standing): string {
  return detail ? `${words}. ${detail}` : `${words}.`;
}
