import { describe, expect, test } from 'vitest';
import { dailyAt, every, HOUR, MINUTE, SECOND, startWorld } from './support/world.ts';

describe('the app stops mid-turn', () => {
  test('a crash is found at the next start, which ends what was left behind and replays nothing', async () => {
    const world = await startWorld();
    const routine = await world.add(dailyAt('08:01'));
    await world.pass(MINUTE);
    const [turn] = world.runtime.turns;
    turn.track({ pid: 4242, birth: 'boot:17' });
    await world.settle();
    await world.restart({ how: 'crash' });
    expect(await world.story(routine)).toEqual(['08:01 failed app_stopped']);
    expect(world.endedTrees).toEqual([{ mark: turn.message.id, root: { pid: 4242, birth: 'boot:17' } }]);
    expect(world.runtime.turns).toHaveLength(1);
  });

  test('quitting stops the turn, keeps its output, and begins nothing that was waiting', async () => {
    const world = await startWorld();
    const routine = await world.add(every(1), { overlap: 'queue' });
    await world.pass(2 * MINUTE);
    world.runtime.open[0].write('so far');
    await world.quit();
    expect(world.runtime.turns.map(({ signal }) => signal.aborted)).toEqual([true]);
    await world.start();
    expect(await world.story(routine)).toEqual(['08:01 failed app_stopped', '08:02 running']);
    expect((await world.call('messages.list', { botId: world.shell })).messages[1].output).toBe('so far');
  });
});

describe('a message that was stored and had not begun', () => {
  test.each([
    ['run_once', MINUTE, ['09:00 running']],
    ['skip', MINUTE, ['09:00 running']],
    ['skip', 10 * MINUTE, ['09:00 skipped missed']],
    ['run_once', 10 * MINUTE, ['09:00 running']],
    ['run_once', HOUR + MINUTE, ['09:00 skipped missed', '10:00 running']],
  ])('with missed: %s, after %i ms away', async (missed, away, story) => {
    const world = await startWorld();
    const routine = await world.add(every(60), { missed });
    world.runtime.capacity = 0;
    await world.jump(HOUR);
    world.crash();
    world.runtime.capacity = 1;
    await world.restart({ how: 'crash', away });
    await world.pass(MINUTE);
    expect(await world.story(routine)).toEqual(story);
  });
});

test('a run that has ended is one message and one record after five restarts', async () => {
  const world = await startWorld();
  world.finishAtOnce();
  const routine = await world.add(dailyAt('08:01'));
  await world.pass(MINUTE);
  for (const how of ['crash', 'quit', 'crash', 'crash', 'quit'] as const)
    await world.restart({ how, away: SECOND });
  expect(await world.story(routine)).toEqual(['08:01 done']);
  expect((await world.call('messages.list', { botId: world.shell })).messages).toHaveLength(1);
});

test.each([
  [1, 'before', 1, '08:01 done'],
  [1, 'after', 0, '08:01 failed app_stopped'],
  [2, 'before', 1, '08:01 failed app_stopped'],
  [2, 'after', 1, '08:01 done'],
])(
  'a kill at commit %i, %s its write, gives %i turn and the one record "%s"',
  async (commit, when, turns, record) => {
    const world = await startWorld();
    world.finishAtOnce();
    const routine = await world.add(dailyAt('08:01'));
    const fatal = world.writes + commit;
    world.onWrite = (write, moment) => write === fatal && moment === when && world.crash();
    await world.pass(MINUTE);
    world.onWrite = undefined;
    await world.start();
    expect([world.runtime.turns.length, await world.story(routine)]).toEqual([turns, [record]]);
  },
);
