import { expect, test } from 'vitest';
import { zones } from './fixtures/arbitraries.ts';
import { formatInstant, formatLocal, instantInWords, parseInstant } from './instants.ts';

const berlin = zones.get('Europe/Berlin');

test.each([
  '2027-01-05T08:00:00Z',
  ' 2027-01-05 9:00 ',
  '2027-01-05t08:00z',
  '20270105T090000',
  '2027-01-05T03:00:00.000000-0500',
  '2027-01-05 08:00:00 UTC',
])('%j is the same instant as the clean spelling', (text) =>
  expect(formatInstant(parseInstant(text, berlin, 'at'))).toBe('2027-01-05T08:00:00Z'),
);

test.each([
  ['2027-02-30T09:00', /February 2027 has 28 days/],
  ['01/02/2027', /year first/],
  ['2027-01-05T25:00', /0 to 23/],
  ['2027-01-05T09:00+25:00', /offset/],
  ['soon', /2027-01-05T09:00/],
])('%j is refused with the fix', (text, message) => {
  expect(() => parseInstant(text, berlin, 'at')).toThrow(message);
});

test("an instant is written in the zone's own time", () => {
  const instant = Date.parse('2026-12-25T08:00:00.250Z');
  expect(formatLocal(instant, berlin)).toBe('2026-12-25T09:00:00.250+01:00');
  expect(instantInWords(instant, berlin)).toBe('Friday 25 December 2026 at 9:00');
});
