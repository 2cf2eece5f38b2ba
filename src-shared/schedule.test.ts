import { expect, test } from 'vitest';
import { z } from 'zod';
import { scheduleSchema } from './schedule.ts';

test.each([
  [
    { kind: 'weekly', days: [' Friday', 'MON', 'fri'], times: ['7:30pm', '9:00', '09:00'] },
    { kind: 'weekly', days: ['mon', 'fri'], times: ['09:00', '19:30'] },
  ],
  [
    { kind: 'monthly', day: { nth: 'Last', weekday: 'Tues' }, times: ['noon'] },
    { kind: 'monthly', day: { nth: 'last', weekday: 'tue' }, times: ['12:00'] },
  ],
  [
    { kind: 'once', at: '2027-01-05 9:00:00 +0100' },
    { kind: 'once', at: '2027-01-05T09:00+01:00' },
  ],
  [
    { kind: 'cron', expression: ' 0\t9 * *  * \r\n' },
    { kind: 'cron', expression: '0 9 * * *' },
  ],
])('%j is stored in its one spelling', (typed, stored) => {
  expect(scheduleSchema.parse(typed)).toEqual(stored);
  expect(scheduleSchema.parse(stored)).toEqual(stored);
});

test.each([
  [{ kind: 'weekly', days: ['mon'], times: ['25:00'] }, 'times.0', /0 to 23/],
  [{ kind: 'weekly', days: [], times: ['9:00'] }, 'days', /at least one day/],
  [{ kind: 'weekly', days: 5, times: ['9:00'] }, 'days', /List the days/],
  [{ kind: 'weekly', days: ['funday'], times: ['9:00'] }, 'days.0', /"funday" is not a day/],
  [{ kind: 'daily' }, 'kind', /"weekly" with all seven days/],
  [{ kind: 'monthly', day: { nth: 6, weekday: 'mon' }, times: ['9:00'] }, 'day', /nth must be 1 to 5/],
  [{ kind: 'monthly', day: 32, times: ['9:00'] }, 'day', /1 to 31/],
  [{ kind: 'once', at: '2027-01-05' }, 'at', /no time of day/],
  [
    { kind: 'interval', minutes: 2880, window: { days: ['mon'], from: '9', to: '17' } },
    'minutes',
    /at most 24 hours/,
  ],
])('%j is refused at %s', (typed, path, message) => {
  const issue = scheduleSchema.safeParse(typed).error?.issues[0];
  expect(issue?.path.join('.')).toContain(path);
  expect(issue?.message).toMatch(message);
});

test.each(['input', 'output'] as const)('its %s can be published as JSON Schema', (io) => {
  expect(JSON.stringify(z.toJSONSchema(scheduleSchema, { io }))).toContain('everyWeeks');
});
