import { expect, test } from 'vitest';
import { LIMITS } from '../../src-shared/limits.ts';
import { BoundedOutput } from '../bots/output.ts';
import { freshOutput } from './fresh-output.ts';

const numbers = Array.from({ length: 60_000 }, (_, index) => `${index}\n`).join('');

function follow(pieces: string[]) {
  const output = new BoundedOutput();
  return pieces
    .map((piece) => {
      const seen = output.read().outputChars;
      output.write(piece);
      return freshOutput(output.read(), seen);
    })
    .join('');
}

test('a follower that keeps up prints everything once, far beyond what is kept', () => {
  expect(follow(numbers.match(/.{1,25000}/gs)!)).toBe(numbers);
});

test.each([0, 10, 50_000])('a follower left behind at %i is told exactly how much it missed', (seen) => {
  const start = numbers.slice(0, Math.max(seen, LIMITS.outputHeadChars));
  const end = numbers.slice(-LIMITS.outputTailChars);
  const missed = numbers.length - start.length - end.length;
  expect(follow([numbers.slice(0, seen), numbers.slice(seen)])).toBe(
    `${start}\n[${missed} characters left out]\n${end}`,
  );
});

test('an older state of the message prints nothing again', () => {
  expect(freshOutput({ output: 'abc', outputChars: 3 }, 5)).toBe('');
});
