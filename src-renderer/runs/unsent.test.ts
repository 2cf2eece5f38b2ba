import { expect, test } from 'vitest';
import { unsentOf } from './unsent.ts';

const NOW = Date.parse('2027-01-05T09:00:00Z');
const FRESH = { name: 'Phone', status: 'waiting', tries: 0, at: '2027-01-05T08:59:59Z' };
const REFUSED = { ...FRESH, tries: 1, answer: 'It answered 503.' };

test.each([
  [[FRESH], undefined],
  [[{ ...REFUSED, status: 'sent' }], undefined],
  [[REFUSED, REFUSED], 'Not yet sent to Phone'],
  [[{ ...FRESH, at: '2027-01-05T08:58:00Z' }], 'Not yet sent to Phone'],
  [[REFUSED, { ...REFUSED, name: 'Team', status: 'failed' }], 'Not sent to Team'],
])("a run's row tells only of posts that are stuck: %j", (deliveries, words) => {
  expect(unsentOf({ deliveries } as any, NOW)?.words).toBe(words);
});
