import { withoutEscapes } from '../host/processes/plain-text.ts';
import { shorten } from './shorten.ts';

/** No desktop shows more, and Windows refuses a notification of over 5 KB. */
const MOST_CHARS = 1000;

/** Text that any desktop takes: a NUL cannot be passed to a program, and other control codes are not valid markup. */
export function notificationText(text: string): string {
  const plain = withoutEscapes(text).replaceAll(/[^\P{Cc}\n\t]/gu, ' ');
  return shorten(plain.toWellFormed(), MOST_CHARS);
}
