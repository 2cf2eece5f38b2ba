import { expect, test } from 'vitest';
import { LIMITS } from '../../src-shared/limits.ts';
import { GrowingText, readPage } from '../store/output.ts';
import { writeNewOutput } from './output.ts';

/** What a follower writes when it looks after each of these pieces. */
async function follow(pieces: string[], most: number = LIMITS.outputPageChars) {
  const output = new GrowingText(true);
  const read = async (from: number) => {
    const { text, end } = readPage({ select: () => [] }, '', { from, most }, output);
    return { text, next: end > from && end < output.chars ? end : null, outputChars: output.chars };
  };
  const printed = { lineStart: 0, end: 0, lineEnd: '' };
  let written = '';
  for (const piece of pieces) {
    output.write(piece);
    await writeNewOutput(read, printed, (text) => (written += text));
  }
  return written;
}

test.each([
  [['one\ntw', 'o', '', '\nthree'], 'one\ntwo\nthree'],
  [['warning\n10%', '\r20%', '\r30%\ndone\n'], 'warning\n10%\r20%\r30%\ndone\n'],
  [['a\na long line', '\rok', '\nb\n'], 'a\na long line\rok\nb\n'],
  [['a long line', '\rok\nand more than there was\n'], 'a long line\rok\nand more than there was\n'],
  [['windows\r', '\nlines\r\n'], 'windows\nlines\n'],
])('%j is written once, and a replaced line again', async (pieces, written) => {
  expect(await follow(pieces)).toBe(written);
});

test.each(['line\n', '😀', 'a😀'])('a follower that falls pages behind loses no %j', async (unit) => {
  const pieces = [unit.repeat(5001), 'x', unit.repeat(50_000), 'end'];
  expect(await follow(pieces, 10_001)).toBe(pieces.join(''));
});

test.each([
  ['123456789\n', 10],
  ['0123456789', 10],
  ['0123456789', 1_600_000],
])('past what is kept, the middle of %j is marked once and counted, after %i', async (unit, seen) => {
  const written = await follow([unit.repeat(seen), unit.repeat(2_000_000 - seen)]);
  const parts = written.split(/\n\[… ([\d,]+) characters left out …\]\n/);
  expect(parts).toHaveLength(3);
  expect(parts[0]!.length + Number(parts[1]!.replaceAll(',', '')) + parts[2]!.length).toBe(20_000_000);
});
