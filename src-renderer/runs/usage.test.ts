import { expect, test } from 'vitest';
import { usageWords } from './usage.ts';

test.each([
  [{}, ''],
  [{ inputTokens: 1200, outputTokens: 34 }, '1,234 tokens'],
  [{ cost: 0.00042, currency: 'USD' }, '$0.00042'],
  [{ cost: 0, currency: 'eur' }, '€0.00'],
  [{ cost: 3, currency: 'credits' }, '3.00 credits'],
  [{ cost: 3 }, '3.00'],
])('usage %j reads "%s"', (usage, words) => {
  expect(usageWords(usage)).toBe(words);
});
