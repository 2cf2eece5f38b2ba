import stripAnsi from 'strip-ansi';

/** An escape that is still open after this much is not one. */
const LONGEST_ESCAPE_CHARS = 4096;
// oxlint-disable-next-line no-control-regex -- finding control characters is its job
const UNFINISHED_ESCAPE = /\u001B(?:\[[0-?]*[ -/]*|\][^\u0007\u001B\n]*\u001B?|[ -/]*)$/;

/** Strips terminal escapes from a stream of text, even one that is cut in two between pieces. */
export function plainText(write: (text: string) => void): { write(piece: string): void; end(): void } {
  let held = '';
  const pass = (text: string): void => {
    const plain = stripAnsi(text);
    if (plain) write(plain);
  };
  return {
    write(piece) {
      const text = held + piece;
      held = UNFINISHED_ESCAPE.exec(text.slice(-LONGEST_ESCAPE_CHARS))?.[0] ?? '';
      pass(text.slice(0, text.length - held.length));
    },
    end: () => pass(held),
  };
}
