import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { dailyAt, DAY, HOUR, MINUTE, SECOND, startWorld } from './support/world.ts';

const MIB = 2 ** 20;
const FAILED = { status: 'failed', reason: 'error', detail: 'The printer jammed.' };

const onDisk = ({ home }) =>
  readdirSync(home)
    .filter((name) => name.startsWith('history.db'))
    .reduce((bytes, name) => bytes + statSync(join(home, name)).size, 0);

/** Runs the routine once for each letter of `story`, printing 100 kB: `f` fails, and anything else succeeds. */
async function print(world, routine, story: string, chars = 100_000) {
  for (const letter of story) {
    world.runtime.answer = ({ write }) => (
      write('x'.repeat(chars)),
      letter === 'f' ? FAILED : { status: 'done' }
    );
    await world.call('routines.runNow', { id: routine.id });
    await world.pass(SECOND);
  }
}

/** Oldest first: `-` for an output that was dropped, `f` for a failure's that is kept, and `k` for any other. */
async function kept(world, routine) {
  let story = '';
  for (const { messageId: id, status } of await world.runs(routine)) {
    const { message } = await world.call('messages.get', { id });
    story += message.outputDropped ? '-' : status === 'failed' ? 'f' : 'k';
  }
  return story;
}

async function limitTo(world, settings) {
  await world.call('settings.update', settings);
  await world.pass(5 * SECOND);
}

const manual = (world) => world.add(dailyAt('23:00'), { enabled: false });
const markRead = (world, { id }) => world.call('results.markRead', { routineId: id });

describe('history by size', () => {
  test('drops the oldest output of the routine that holds most, marks it, and gives the space back', async () => {
    const world = await startWorld();
    const [modest, noisy] = [await manual(world), await manual(world)];
    await print(world, modest, 'kkk');
    await print(world, noisy, 'k'.repeat(60));
    await markRead(world, modest);
    await markRead(world, noisy);
    expect(onDisk(world)).toBeGreaterThan(6 * MIB);

    await limitTo(world, { historyMegabytes: 2 });
    expect([await kept(world, modest), await kept(world, noisy)]).toEqual([
      'kkk',
      expect.stringMatching(/^-{45,52}k{8,15}$/),
    ]);
    expect(onDisk(world)).toBeLessThan(2.1 * MIB);
    expect((await world.call('app.status')).historyBytes).toSatisfy(
      (bytes) => bytes > 1.7 * MIB && bytes <= 2 * MIB,
    );
    const id = (await world.runs(noisy))[0].messageId;
    const dropped = expect.stringContaining('was dropped');
    expect((await world.call('messages.get', { id })).message).toMatchObject({
      status: 'done',
      output: dropped,
      outputChars: 100_000,
    });
    expect(await world.call('messages.output', { id })).toMatchObject({ text: dropped, next: null });

    await print(world, noisy, 'k'.repeat(30));
    expect((await world.call('app.status')).historyBytes).toBeLessThanOrEqual(2 * MIB);
  });

  test('spares what is unread or failed while another routine has something else to give', async () => {
    const world = await startWorld();
    const [failing, unread, read] = [await manual(world), await manual(world), await manual(world)];
    await print(world, failing, 'ffffkkkkffff');
    await print(world, unread, 'k'.repeat(8));
    await print(world, read, 'k'.repeat(7));
    await markRead(world, failing);
    await markRead(world, read);
    await limitTo(world, { historyMegabytes: 3 });
    await print(world, read, 'kkkkk');
    await markRead(world, read);
    expect([await kept(world, failing), await kept(world, unread), await kept(world, read)]).toEqual([
      expect.stringMatching(/^ffff-+k*ffff$/),
      'kkkkkkkk',
      expect.stringMatching(/^-+k+$/),
    ]);
  });

  test('a noisy routine that nobody reads loses its own output, failures last, and not that of others', async () => {
    const world = await startWorld();
    await limitTo(world, { historyMegabytes: 2 });
    const [modest, noisy] = [await manual(world), await manual(world)];
    await print(world, modest, 'kkk', 20_000);
    await markRead(world, modest);
    await print(world, noisy, `ff${'k'.repeat(30)}`);
    expect([await kept(world, modest), await kept(world, noisy)]).toEqual([
      'kkk',
      expect.stringMatching(/^ff-+k+$/),
    ]);
  });

  test('keeps the latest output, short ones and the cause of a failure, and says once when that is too much', async () => {
    const world = await startWorld();
    const routine = await manual(world);
    await print(world, routine, 'k', 20);
    await print(world, routine, 'fk', 1_500_000);
    await limitTo(world, { historyMegabytes: 1 });
    await world.restart();
    await world.pass(11 * MINUTE);
    expect(await kept(world, routine)).toBe('k-k');
    expect((await world.call('search.output', { query: 'jammed' })).hits).toHaveLength(1);
    expect(world.shown.filter(({ summary }) => summary === 'The history is over its size')).toHaveLength(1);
    await limitTo(world, { historyMegabytes: 5 });
    expect(await world.notices()).toEqual([]);
  });
});

describe('history by age', () => {
  async function withOldRuns() {
    const world = await startWorld();
    const [routine, rare] = [await manual(world), await manual(world)];
    await print(world, rare, 'k');
    await print(world, routine, `f${'k'.repeat(29)}`);
    await world.jump(6 * DAY);
    await world.jump(6 * DAY);
    await print(world, routine, 'k');
    return { world, routine, rare };
  }

  test('lowering the days frees the disk at once, and each routine keeps its last result', async () => {
    const { world, routine, rare } = await withOldRuns();
    await limitTo(world, { historyDays: 10 });
    expect([await kept(world, routine), await kept(world, rare)]).toEqual(['k', 'k']);
    expect(onDisk(world)).toBeLessThan(0.6 * MIB);
  });

  test('raising them again stops a deletion that is under way', async () => {
    const { world, routine } = await withOldRuns();
    await world.call('settings.update', { historyDays: 1 });
    await limitTo(world, { historyDays: 100 });
    expect((await world.call('messages.list', { botId: world.shell, limit: 200 })).messages).toHaveLength(32);
    expect(await kept(world, routine)).toBe('k');
  });

  test.each([
    [null, [11, 0]],
    [30, [11, 0]],
    [30, [4, 7]],
  ])(
    'with %s days, two starts under a clock that leaps %j years delete nothing',
    async (historyDays, leaps) => {
      const { world, routine } = await withOldRuns();
      await limitTo(world, { historyDays });
      for (const years of leaps) {
        await world.restart({ away: years * 365 * DAY });
        await world.pass(1.5 * HOUR);
      }
      expect(await kept(world, routine)).toBe(`f${'k'.repeat(30)}`);
      expect((await world.routine(routine)).unread.count).toBe(31);
    },
  );
});
