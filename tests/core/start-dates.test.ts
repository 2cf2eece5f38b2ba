import { expect, test } from 'vitest';
import { DAY, MINUTE, every, startWorld } from './support/world.ts';

const EVERY_3_DAYS = every(3 * 24 * 60);

test.each([
  ['to come', '2026-06-03', ['2026-06-03T00:00:00Z', '2026-06-06T00:00:00Z']],
  ['today', '2026-06-01', ['2026-06-01T08:01:00Z', '2026-06-04T08:01:00Z']],
  ['past', '2026-05-31', ['2026-06-03T00:00:00Z', '2026-06-06T00:00:00Z']],
])(
  'every 3 days counts a start date that is %s as its first day, as previewed',
  async (_, startDate, times) => {
    const world = await startWorld('2026-06-01T08:00:00Z');
    const preview = await world.call('routines.preview', { schedule: EVERY_3_DAYS, startDate, count: 2 });
    expect(preview.times).toEqual(times);
    const routine = await world.add(EVERY_3_DAYS, { startDate, botId: world.reminders });
    await world.restart();
    await world.pass(5 * DAY);
    expect((await world.runs(routine)).map((run) => run.scheduledFor).sort()).toEqual(times);
  },
);

test('a shorter interval has the start of its start date as its first time', async () => {
  const world = await startWorld('2026-06-01T08:00:00Z');
  const routine = await world.add(every(90), { startDate: '2026-06-03', timeZone: 'Asia/Tokyo' });
  expect(routine.nextRunAt).toBe('2026-06-02T15:00:00Z');
});

test('turned off and on again on its first day, it does not run twice', async () => {
  const world = await startWorld('2026-06-01T08:00:00Z');
  const { id } = await world.add(EVERY_3_DAYS, { startDate: '2026-06-01', botId: world.reminders });
  await world.pass(5 * MINUTE);
  await world.call('routines.setEnabled', { id, enabled: false });
  const { routine } = await world.call('routines.setEnabled', { id, enabled: true });
  expect(await world.runs({ id })).toHaveLength(1);
  expect(routine.nextRunAt).toBe('2026-06-04T00:00:00Z');
});
