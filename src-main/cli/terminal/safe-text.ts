import { withoutEscapes } from '../../host/processes/plain-text.ts';

/** Control characters drive a terminal, and direction overrides reorder what it shows. */
const UNSAFE = /[\p{Cc}\u202A-\u202E\u2066-\u2069]/gu;

function defuse(text: string, allowed: string): string {
  return withoutEscapes(text).replaceAll(UNSAFE, (found) => (allowed.includes(found) ? found : '\uFFFD'));
}

/** Printable ASCII, which is safe as it is and one column wide. */
export function isPlain(text: string): boolean {
  return !/[^ -~]/.test(text);
}

/** For a cell or a log line, where a line break could forge the next row. */
export function asLine(text: string): string {
  if (isPlain(text)) return text;
  return defuse(text.replaceAll(/[\t\n\r\u2028\u2029]+/g, ' '), '');
}

export function asText(text: string): string {
  return defuse(text.replaceAll('\r\n', '\n'), '\n\t');
}

/** A bot's output may redraw its own line, as a progress bar does. */
export function asOutput(text: string): string {
  return defuse(text, '\n\t\r');
}

/** Parses back to exactly `value`. JSON itself escapes only the first 32 control characters. */
export function asJson(value: object, indent?: number): string {
  return JSON.stringify(value, undefined, indent).replaceAll(UNSAFE, (found) =>
    found === '\n' ? found : `\\u${found.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** With a margin before every line, so that none can pass for a heading. */
export function asBlock(text: string, margin: string): string {
  return text.trim() && asText(text).trimEnd().replaceAll(/^/gm, margin);
}
