import { describe, expect, test } from 'vitest';
import { dailyAt, DAY, every, HOUR, MINUTE, SECOND, startWorld } from './support/world.ts';

const AT = '2026-06-01T08:01:00Z';
const NOTIFY = { at: AT, action: 'notifications.send', params: { summary: 'Stand up' } };
const events = (world) => world.heard.filter(({ type }) => type === 'schedule.event');
const fired = async (world) => (await world.call('schedule.history')).firings.reverse();
const pending = async (world) => (await world.call('schedule.list')).events;

test('a one-shot action is listed, fires once at its time, is announced, and is kept in history', async () => {
  const world = await startWorld();
  const { id } = await world.call('schedule.create', NOTIFY);
  expect(await pending(world)).toMatchObject([
    { id, ...NOTIFY, one_shot: true, words: 'Show the notification “Stand up”' },
  ]);
  await world.pass(5 * MINUTE);
  expect(world.shown).toEqual([{ summary: 'Stand up' }]);
  expect(events(world)).toEqual([{ type: 'schedule.event', id, ...NOTIFY, one_shot: true }]);
  expect([await pending(world), await fired(world)]).toMatchObject([[], [{ eventId: id, status: 'done' }]]);
  expect([
    await world.call('schedule.delete', { id }),
    await world.call('schedule.delete', { id: 'evt_none' }),
  ]).toEqual([{}, {}]);
});

test('a recurring action keeps its local time across a clock change, and overdue it fires once', async () => {
  const world = await startWorld('2026-10-23T06:00:00Z');
  await world.call('schedule.create', {
    at: '2026-10-23 09:00:30',
    timeZone: 'Europe/Berlin',
    action: 'noop',
    one_shot: false,
  });
  await world.jump(HOUR + 30 * SECOND);
  await world.restart({ away: 3 * DAY + 2 * HOUR });
  expect(events(world).map(({ at }) => at)).toEqual(['2026-10-23T07:00:30Z', '2026-10-26T08:00:30Z']);
  expect((await fired(world)).map(({ status }) => status)).toEqual(['done', 'skipped', 'done']);
  expect(await pending(world)).toMatchObject([{ at: '2026-10-27T08:00:30Z', repeats: 'Every day at 9:00' }]);
});

test.each([
  [true, 1, 'done'],
  [false, 0, 'cancelled'],
])(
  'with persist_schedule %s, an overdue action fires %i times after a restart',
  async (persist_schedule, times, status) => {
    const world = await startWorld();
    await world.call('settings.update', { persist_schedule });
    await world.call('schedule.create', NOTIFY);
    await world.restart({ how: 'crash', away: DAY });
    await world.restart();
    expect([world.shown.length, await fired(world)]).toMatchObject([times, [{ status }]]);
  },
);

test.each(['before', 'after'])(
  'an action that changes the state happens once across a kill %s its write',
  async (when) => {
    const world = await startWorld();
    const params = { botId: world.shell, name: 'Made later', prompt: 'x', schedule: every(60) };
    await world.call('schedule.create', { at: AT, action: 'routines.create', params });
    expect((await world.call('routines.list')).routines).toEqual([]);
    world.onWrite = (_write, moment) => moment === when && world.crash();
    await world.pass(MINUTE);
    world.onWrite = undefined;
    await world.start();
    expect([(await world.call('routines.list')).routines, await fired(world)]).toMatchObject([
      [{ name: 'Made later' }],
      [{ status: 'done' }],
    ]);
  },
);

test('an action that no longer works is recorded as failed, with the cause', async () => {
  const world = await startWorld();
  const routine = await world.add(every(60));
  await world.call('bots.setPaused', { id: world.shell, paused: true });
  await world.call('schedule.create', { at: AT, action: 'routines.runNow', params: { id: routine.id } });
  await world.call('schedule.create', NOTIFY);
  world.notifierBroken = true;
  await world.pass(MINUTE);
  expect(await fired(world)).toMatchObject([
    { status: 'failed', words: 'Run “Job”', detail: expect.stringContaining('Shell is paused') },
    { status: 'failed', detail: expect.stringContaining('no notification server') },
  ]);
});

test('a deferred message has an envelope, and is skipped while the last is open or the bot is paused', async () => {
  const world = await startWorld();
  const params = { botId: world.shell, text: 'check' };
  await world.call('schedule.create', {
    at: AT,
    action: 'messages.send',
    params,
    one_shot: false,
    schedule: every(1),
  });
  await world.pass(2 * MINUTE);
  expect(world.runtime.turns).toMatchObject([
    { message: { kind: 'deferred', envelope: { scheduledFor: '2026-06-01T08:01:00+00:00' } } },
  ]);
  await world.endTurn({ status: 'failed', reason: 'error', detail: 'Exit code 1.' });
  await world.call('bots.setPaused', { id: world.shell, paused: true });
  await world.pass(MINUTE);
  expect((await fired(world)).map(({ status, detail }) => `${status}: ${detail}`)).toEqual([
    'failed: Exit code 1.',
    'skipped: Its previous message was still open.',
    'skipped: Shell was paused.',
  ]);
});

describe('creation', () => {
  test.each([
    [{ at: '2026-06-01T07:57:59Z' }, 'invalid_params', 'at', /it is now 2026-06-01T08:00:00/],
    [{ at: 'soon' }, 'invalid_params', 'at', /soon/],
    [{ action: 'routines.list' }, 'invalid_params', 'action', /changes something/],
    [{ params: {} }, 'invalid_params', 'params.summary', /missing/],
    [{ action: 'routines.runNow', params: { id: 'rtn_none' } }, 'not_found', 'params.id', /rtn_none/],
    [{ schedule: every(5) }, 'invalid_params', 'schedule', /one_shot to false/],
    [
      { one_shot: false, schedule: { kind: 'cron', expression: '0 0 30 2 *' } },
      'invalid_params',
      'schedule.expression',
      /never/,
    ],
    [{ action: 'noop', params: { big: 'x'.repeat(300_000) } }, 'too_large', 'params', /Shorten/],
  ])('refuses mistake %#', async (mistake, code, field, message) => {
    const world = await startWorld();
    const { error } = await world.ask('schedule.create', { ...NOTIFY, ...mistake });
    expect(error).toMatchObject({ code, field, message: expect.stringMatching(message) });
    expect(await pending(world)).toEqual([]);
  });

  test('takes a time up to 2 minutes ago, and fires it at once', async () => {
    const world = await startWorld();
    await world.call('schedule.create', { ...NOTIFY, at: '2026-06-01T07:58:00Z' });
    await world.pass(0);
    expect(world.shown).toHaveLength(1);
  });
});

test.each([
  ['routines.setEnabled', { enabled: false }],
  ['routines.update', { schedule: every(600) }],
  ['routines.archive', {}],
  ['bots.archive', {}],
])('a late %s leaves a record of the times that were due before it', async (action, params) => {
  const world = await startWorld('2026-06-01T08:00:00Z');
  const routine = await world.add(dailyAt('09:00'));
  const id = action === 'bots.archive' ? world.shell : routine.id;
  await world.call('schedule.create', { at: '2026-06-03T09:00Z', action, params: { id, ...params } });
  await world.restart({ away: 5 * DAY });
  expect(await world.runs(routine)).toMatchObject([
    { reason: 'missed', missedCount: 2, scheduledFor: '2026-06-02T09:00:00Z' },
  ]);
});

test.each([
  ['bots.archive', {}, 'cancelled'],
  ['bots.setPaused', { paused: true }, 'skipped'],
])('a message that could not start is not tried again after %s', async (method, params, status) => {
  const world = await startWorld('2026-06-01T08:00:00Z');
  await world.call('schedule.create', {
    at: '2026-06-01T08:01Z',
    action: 'messages.send',
    params: { botId: world.shell, text: 'work' },
  });
  await world.pass(MINUTE);
  await world.call(method, { id: world.shell, ...params });
  await world.endTurn({ status: 'not_started', detail: 'The folder /gone does not exist.' });
  await world.pass(MINUTE);
  expect((await world.call('schedule.history')).firings).toMatchObject([{ status }]);
});

test('an action that keeps failing is told again when its cause changes, and each week', async () => {
  const world = await startWorld('2026-06-01T08:00:00Z');
  world.runtime.answer = () => ({
    status: 'failed',
    reason: 'error',
    detail: world.runtime.turns.length > 2 ? 'A command was not found.' : 'It was stopped.',
  });
  await world.call('schedule.create', {
    at: '2026-06-02T08:00Z',
    action: 'messages.send',
    params: { botId: world.shell, text: 'work' },
    one_shot: false,
  });
  const told = [];
  for (let day = 1; day <= 20; day++) {
    await world.jump(day === 5 ? DAY + 10 * MINUTE : day === 6 ? DAY - 10 * MINUTE : DAY);
    told.push(...world.shown.splice(0).map(() => day));
  }
  expect(told).toEqual([1, 3, 8, 15]);
});

test('a one-shot message that waited for over a week needs the owner, and can be run now', async () => {
  const world = await startWorld();
  world.runtime.capacity = 0;
  const params = { botId: world.shell, text: 'work' };
  const { id } = await world.call('schedule.create', { at: AT, action: 'messages.send', params });
  await world.pass(MINUTE);
  world.runtime.capacity = 1;
  await world.jump(9 * DAY);
  expect([await fired(world), await world.notices(), world.runtime.turns]).toMatchObject([
    [{ status: 'skipped', reason: 'too_late' }],
    [{ summary: 'A scheduled action did not run' }],
    [],
  ]);
  await world.call('schedule.runNow', { id });
  await world.pass(SECOND);
  expect([world.runtime.turns.length, await world.notices()]).toEqual([1, []]);
});
