import { describe, expect, test } from 'vitest';
import { LIMITS } from '../../src-shared/limits.ts';
import { dailyAt, every, HOUR, MINUTE, SECOND, startWorld } from './support/world.ts';

const NOT_STARTED = { status: 'not_started', detail: 'The folder /gone does not exist.' } as const;

async function running(fields = {}) {
  const world = await startWorld();
  const routine = await world.add(dailyAt('23:00'), fields);
  const { run } = await world.call('routines.runNow', { id: routine.id });
  return { world, routine, run };
}

describe('how a run ends', () => {
  test.each([
    { status: 'failed', reason: 'error', detail: 'Exit code 3.' },
    { status: 'failed', reason: 'process_ended', detail: 'Ended by SIGKILL.' },
  ])('a turn that fails with $reason fails the run and keeps its output', async (result) => {
    const { world, routine, run } = await running();
    world.runtime.open[0].write('half way');
    await world.endTurn(result);
    expect(await world.runs(routine)).toMatchObject([result]);
    expect((await world.call('messages.get', { id: run.messageId })).message.output).toBe('half way');
  });

  test('a run ends with the turn of its own message and no other', async () => {
    const { world, routine } = await running();
    await world.call('messages.send', { botId: world.shell, text: 'other' });
    world.runtime.open[1].end();
    await world.settle();
    expect(await world.story(routine)).toEqual(['08:00 running']);
  });

  test('a message that cannot be delivered is tried three times within ten seconds, and is then dead', async () => {
    const world = await startWorld();
    world.runtime.answer = () => NOT_STARTED;
    const routine = await world.add(dailyAt('23:00'));
    const { run } = await world.call('routines.runNow', { id: routine.id });
    expect(await world.runs(routine)).toMatchObject([
      { status: 'waiting', detail: expect.stringContaining('/gone') },
    ]);
    await world.pass(10 * SECOND);
    expect(world.runtime.turns).toHaveLength(3);
    expect(await world.runs(routine)).toMatchObject([
      { status: 'failed', reason: 'dead_message', detail: expect.stringContaining('/gone') },
    ]);
    expect((await world.call('messages.get', { id: run.messageId })).message.status).toBe('dead');
  });

  test('no message overtakes one that is being tried again', async () => {
    const world = await startWorld();
    world.runtime.capacity = 1;
    world.runtime.answer = () => (world.runtime.turns.length === 1 ? NOT_STARTED : { status: 'done' });
    for (const text of ['first', 'second']) await world.call('messages.send', { botId: world.shell, text });
    await world.pass(10 * SECOND);
    expect(world.runtime.turns.map(({ message }) => message.text)).toEqual(['first', 'first', 'second']);
  });

  test.each([false, true])(
    'a hung turn times out and Run now then works (runtime ignores the stop: %s)',
    async (ignoresStop) => {
      const { world, routine } = await running({ timeoutSeconds: 90 });
      world.runtime.ignoresStop = ignoresStop;
      await world.pass(90 * SECOND - 1);
      expect(world.runtime.turns[0].signal.aborted).toBe(false);
      await world.pass(30 * SECOND + 1);
      await world.call('routines.runNow', { id: routine.id });
      expect(await world.story(routine)).toEqual(['08:00 failed timeout', '08:02 running']);
    },
  );

  test.each([
    ['stops during sleep', 0],
    ['counts sleep', 5 * HOUR],
  ])('time asleep is not counted where the monotonic clock %s', async (_system, counted) => {
    const { world, routine } = await running({ timeoutSeconds: 120 });
    await world.pass(MINUTE);
    world.clock.elapsed += counted;
    await world.jump(5 * HOUR);
    await world.pass(59 * SECOND);
    expect(await world.story(routine)).toEqual(['08:00 running']);
    await world.pass(SECOND);
    expect(await world.story(routine)).toEqual(['08:00 failed timeout']);
  });

  test('cancelling stops the turn and answers with the ended run; a second cancel says why not', async () => {
    const { world, run } = await running();
    expect((await world.call('routines.cancelRun', { runId: run.id })).run.status).toBe('cancelled');
    expect(world.runtime.turns[0].signal.aborted).toBe(true);
    expect((await world.ask('routines.cancelRun', { runId: run.id })).error.code).toBe('conflict');
  });
});

describe('Run now', () => {
  test('leaves the schedule alone, works when off, and obeys overlap', async () => {
    const { world, routine, run } = await running();
    expect(run).toMatchObject({ trigger: 'manual', status: 'running' });
    expect((await world.routine(routine)).nextRunAt).toBe(routine.nextRunAt);
    await world.call('routines.setEnabled', { id: routine.id, enabled: false });
    expect((await world.call('routines.runNow', { id: routine.id })).run).toMatchObject({
      status: 'skipped',
      reason: 'overlap',
    });
    await world.endTurn();
    expect((await world.call('routines.runNow', { id: routine.id })).run.status).toBe('running');
  });

  test('is refused for a paused bot, with the reason', async () => {
    const world = await startWorld();
    const routine = await world.add(every(5));
    await world.call('bots.setPaused', { id: world.shell, paused: true });
    const { error } = await world.ask('routines.runNow', { id: routine.id });
    expect(error).toMatchObject({ code: 'conflict', message: expect.stringContaining('Shell is paused') });
    expect(await world.runs(routine)).toEqual([]);
  });
});

describe('bots', () => {
  test('a run behind a busy bot shows as waiting, and for what, however long that takes', async () => {
    const world = await startWorld();
    world.runtime.capacity = 1;
    const long = await world.add(dailyAt('08:01'), { name: 'Long job', timeoutSeconds: 86_400 });
    const short = await world.add(dailyAt('08:02'), { missed: 'skip' });
    await world.pass(3 * HOUR);
    expect(await world.runs(short)).toMatchObject([
      { status: 'waiting', detail: 'Waiting for Shell, which is busy with “Long job”.' },
    ]);
    await world.endTurn();
    expect([...(await world.story(long)), ...(await world.story(short))]).toEqual([
      '08:01 done',
      '08:02 running',
    ]);
  });

  test('pausing skips times and runs that have not begun, and holds the owner’s messages', async () => {
    const world = await startWorld();
    world.runtime.capacity = 1;
    const first = await world.add(every(1), { overlap: 'queue' });
    const second = await world.add(every(2));
    await world.pass(2 * MINUTE);
    await world.call('bots.setPaused', { id: world.shell, paused: true });
    await world.call('messages.send', { botId: world.shell, text: 'hello' });
    await world.endTurn();
    await world.pass(MINUTE);
    expect(await world.story(first)).toEqual(['08:01 done', '08:02 skipped paused', '08:03 skipped paused']);
    expect(await world.story(second)).toEqual(['08:02 skipped paused']);
    expect(world.runtime.open).toEqual([]);
    await world.call('bots.setPaused', { id: world.shell, paused: false });
    expect(world.runtime.open.map(({ message }) => message.text)).toEqual(['hello']);
  });

  test('archiving a bot archives its routines, cancels what has not begun, and keeps the history', async () => {
    const world = await startWorld();
    const shelved = await world.add(every(30), { name: 'Archived before' });
    await world.call('routines.archive', { id: shelved.id });
    const routine = await world.add(every(1), { overlap: 'queue' });
    await world.pass(2 * MINUTE);
    await world.call('bots.archive', { id: world.shell });
    await world.endTurn();
    await world.pass(5 * MINUTE);
    expect(await world.story(routine)).toEqual(['08:01 done', '08:02 cancelled']);
    expect((await world.call('routines.list')).routines).toEqual([]);
    expect((await world.ask('routines.restore', { id: routine.id })).error.field).toBe('botId');

    await world.call('bots.restore', { id: world.shell });
    expect((await world.call('routines.list')).routines).toMatchObject([
      { id: routine.id, nextRunAt: '2026-06-01T08:08:00Z' },
    ]);
  });

  test('turning off and on counts from now, with no catch-up', async () => {
    const world = await startWorld();
    const routine = await world.add(every(10));
    expect(
      (await world.call('routines.setEnabled', { id: routine.id, enabled: false })).routine.nextRunAt,
    ).toBeNull();
    await world.pass(33 * MINUTE);
    expect(
      (await world.call('routines.setEnabled', { id: routine.id, enabled: true })).routine.nextRunAt,
    ).toBe('2026-06-01T08:43:00Z');
    expect(await world.runs(routine)).toEqual([]);
  });

  test('a reminder is a notification that leads to its run, and fails visibly when it cannot be shown', async () => {
    const world = await startWorld();
    const routine = await world.add(every(1), {
      botId: world.reminders,
      name: 'Stretch',
      prompt: 'Stand <b>up</b>',
    });
    await world.pass(MINUTE);
    expect(world.shown).toMatchObject([
      { summary: 'Stretch', body: 'Stand <b>up</b>', place: { routineId: routine.id } },
    ]);
    world.notifierBroken = true;
    await world.pass(70 * SECOND);
    expect(await world.story(routine)).toEqual(['08:01 done', '08:02 failed dead_message']);
  });
});

describe('output', () => {
  test('is announced and readable while it grows, with no commit', async () => {
    const { world, run } = await running();
    const { writes } = world;
    world.heard = [];
    for (let line = 0; line < 50; line++) world.runtime.open[0].write('line\n');
    await world.pass(SECOND);
    expect(world.heard).toMatchObject([{ type: 'message.changed', message: { outputChars: 250 } }]);
    expect((await world.call('messages.get', { id: run.messageId })).message.output).toBe(
      'line\n'.repeat(50),
    );
    expect(world.writes).toBe(writes);
  });

  test('keeps the start and the end of a huge one', async () => {
    const { world } = await running();
    for (const text of ['START', ...Array(1000).fill('😀'.repeat(5000)), 'END'])
      world.runtime.open[0].write(text);
    await world.endTurn();
    const [{ output, outputChars }] = (await world.call('messages.list', { botId: world.shell })).messages;
    expect(output).toMatch(/^START.+\n\[… 9,904,008 characters left out …\]\n.+END$/);
    expect(output.length).toBeLessThan(LIMITS.outputHeadChars + LIMITS.outputTailChars + 100);
    expect([outputChars, output.isWellFormed()]).toEqual([10_000_008, true]);
  });
});
