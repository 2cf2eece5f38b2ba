import { expect, test } from 'vitest';
import { parseMegabytes, parseSeconds } from './typed-values.ts';

test.each([
  ['90', 90],
  [' 90S ', 90],
  ['10 min', 600],
  ['1h30m', 5400],
  ['1.5 Hours', 5400],
  ['2 days 1 second', 172_801],
])('%j is %i seconds', (typed, seconds) => {
  expect(parseSeconds(typed)).toBe(seconds);
});

test.each(['', '1h30', '500ms', '-5', '1 month', 'soon'])('%j is refused, not guessed at', (typed) => {
  expect(() => parseSeconds(typed)).toThrow('such as 90s');
});

test.each([
  ['2,048', 2048],
  [' 500 mb ', 500],
  ['1.5GB', 1536],
  ['4 GiB', 4096],
  ['2g', 2048],
])('%j is %i megabytes', (typed, megabytes) => {
  expect(parseMegabytes(typed)).toBe(megabytes);
});

test.each(['', '0', '1,5 GB', '500 kB', '500b', '-1'])('%j is no size of a history', (typed) => {
  expect(() => parseMegabytes(typed)).toThrow('such as 500');
});
