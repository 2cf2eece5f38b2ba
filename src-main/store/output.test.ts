import { DatabaseSync } from 'node:sqlite';
import { expect, test, vi } from 'vitest';
import { LIMITS } from '../../src-shared/limits.ts';
import { GrowingText, leftOutMark, readPage, readStartAndEnd, storedChars } from './output.ts';
import { SCHEMA } from './tables.ts';

// Small enough that most seeds reach the gap.
vi.mock('../../src-shared/limits.ts', async (original) => {
  const real = await original<any>();
  const small = {
    keptOutputChars: 150_000,
    keptOutputTailChars: 40_000,
    outputHeadChars: 300,
    outputTailChars: 500,
  };
  return { ...real, LIMITS: { ...real.LIMITS, ...small } };
});

const MARK = /\n\[… ([\d,]+) characters left out …\]\n/;

function newSql() {
  const database = new DatabaseSync(':memory:');
  database.exec(SCHEMA);
  const select = (text, ...values) => database.prepare(text).all(...values);
  return { select, run: select };
}

/** A line shows the last thing that was written after a carriage return. */
function onTerminal(written: string): string {
  const lines = written.split('\n').map((line) => line.split('\r').findLast((part) => part !== '') ?? '');
  return lines.join('\n');
}

function allPages(sql, chars, most, unsaved?) {
  let text = '';
  for (let from = 0; from < chars;) {
    const page = readPage(sql, 'm', { from, most }, unsaved);
    if (page.end <= from || !page.text.isWellFormed()) throw new Error(`The page from ${from} is not whole.`);
    [text, from] = [text + page.text, page.end];
  }
  return text;
}

/** Each part stands where it does in the whole, and the marks count exactly what lies between. */
function expectPartsOf(whole, shown) {
  const parts = shown.split(MARK);
  let position = 0;
  for (const [index, part] of parts.entries()) {
    if (index % 2 === 0) expect(whole.startsWith(part, position), `the text at ${position}`).toBe(true);
    position += index % 2 === 0 ? part.length : Number(part.replaceAll(',', ''));
  }
  expect(position).toBe(whole.length);
  return parts;
}

const SEEDS = process.env.SEED
  ? [Number(process.env.SEED)]
  : Array.from({ length: Number(process.env.OUTPUT_SEEDS ?? 8) }, (_, seed) => seed);

test.each(SEEDS)('what is written, saved or not, reads back as a plain text would (seed %i)', (seed) => {
  let state = seed * 7919 + 1;
  const below = (bound) => Math.floor(((state = (state * 48_271) % 2_147_483_647) / 2_147_483_647) * bound);
  const isTerminal = seed % 4 > 0;
  const atoms = [
    'a',
    'word ',
    '😀',
    '完',
    '\0',
    '\uFEFF',
    '\n',
    'line\n',
    ...(seed % 2 ? ['\r', '\r\n', '42%\r'] : []),
  ];
  const [sql, text] = [newSql(), new GrowingText(isTerminal)];
  let [written, unsent, onDisk] = ['', '', ''];
  const model = () => (isTerminal ? onTerminal : String)(written.replace(/[\uD800-\uDBFF]$/, ''));

  for (let step = 0; step < 100; step++) {
    for (let count = below(4); count >= 0; count--)
      unsent += atoms[below(atoms.length)].repeat(below(12) === 0 ? below(30_000) : 1 + below(3));
    // Anywhere, so also between the halves of a character.
    const cut = unsent.length - below(3);
    text.write(unsent.slice(0, cut));
    [written, unsent] = [written + unsent.slice(0, cut), unsent.slice(cut)];

    const fate = below(5);
    if (fate < 2) {
      sql.run('BEGIN');
      const onSaved = text.save(sql, 'm');
      sql.run(fate === 0 ? 'ROLLBACK' : 'COMMIT');
      if (fate === 1) {
        onSaved();
        onDisk = model();
      }
    }
    if (below(8) > 0) continue;

    const now = model();
    expect([text.chars, storedChars(sql, 'm')]).toEqual([now.length, onDisk.length]);
    const stored = expectPartsOf(onDisk, allPages(sql, onDisk.length, 5000 + below(60_000)));
    // The limit, and a piece at each end of the gap.
    expect(stored.join('').length).toBeLessThan(LIMITS.keptOutputChars + 65_000);
    const parts = expectPartsOf(now, allPages(sql, now.length, 5000 + below(60_000), text));
    const kept = parts.filter((_, index) => index % 2 === 0).join('').length;
    expect(parts[0].length).toBeGreaterThanOrEqual(
      Math.min(now.length, LIMITS.keptOutputChars - LIMITS.keptOutputTailChars),
    );
    // A line that is written over can take the kept end with it.
    if (seed % 2 === 0) {
      expect(kept).toBeGreaterThanOrEqual(Math.min(now.length, LIMITS.keptOutputChars));
      expectPartsOf(now, readStartAndEnd(sql, 'm', now.length, text));
    }
  }
});

test('a single character that is left out of the view is marked too', () => {
  const [sql, text] = [newSql(), new GrowingText(true)];
  text.write(`${'a'.repeat(300)}-${'z'.repeat(500)}`);
  expect(readStartAndEnd(sql, 'm', text.chars, text)).toBe(
    'a'.repeat(300) + leftOutMark(1) + 'z'.repeat(500),
  );
});
