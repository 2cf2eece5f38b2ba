import {
  copyFileSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { describe, expect, test } from 'vitest';
import { ownDataFolder } from '../../src-main/store/ownership.ts';
import { dailyAt, every, MINUTE, SECOND, startWorld } from './support/world.ts';

const file = (world, name) => join(world.home, name);
const text = (world, name) => readFileSync(file(world, name), 'utf8');
const setAside = (world) => readdirSync(world.home).filter((name) => /\.damaged-\w+$/.test(name));
const names = async (world) => (await world.call('routines.list')).routines.map(({ name }) => name);

describe('commits', () => {
  test('changes that arrive together share one, and a refused one takes no other with it', async () => {
    const world = await startWorld();
    const { writes } = world;
    const create = (name, timeZone) =>
      world.ask('routines.create', { botId: world.shell, name, prompt: 'x', schedule: every(5), timeZone });
    await Promise.all([create('a', 'UTC'), create('b', 'Mars/Olympus'), create('c', 'UTC')]);
    expect([world.writes - writes, await names(world)]).toEqual([1, ['a', 'c']]);
  });

  test('the state does not grow with history, and pages of runs join up', async () => {
    const world = await startWorld();
    world.finishAtOnce();
    const routine = await world.add(every(1));
    await world.pass(10 * MINUTE);
    const size = text(world, 'state.json').length;
    await world.pass(15 * MINUTE);
    expect(text(world, 'state.json').length).toBe(size);

    const first = (await world.call('routines.runs', { id: routine.id, limit: 10 })).runs;
    const rest = (await world.call('routines.runs', { before: first.at(-1).id })).runs;
    expect([...first, ...rest].reverse()).toEqual(await world.runs(routine));
    expect((await world.call('routines.runs', { before: first.at(-1).scheduledFor })).runs).toEqual(rest);
    expect(rest).toHaveLength(15);
  });

  test.skipIf(process.platform === 'win32')(
    'the folder has one owner at a time, and everything in it is private',
    async () => {
      const world = await startWorld();
      const release = ownDataFolder(world.home);
      expect(() => ownDataFolder(world.home)).toThrow(/already running/);
      release();
      ownDataFolder(world.home)();
      const modes = readdirSync(world.home).map((name) => statSync(file(world, name)).mode & 0o777);
      expect([statSync(world.home).mode & 0o777, new Set(modes)]).toEqual([0o700, new Set([0o600])]);
    },
  );
});

describe('a disk that cannot be written', () => {
  test('a request is refused, changes nothing, announces nothing, and the owner is told once', async () => {
    const world = await startWorld();
    const routine = await world.add(every(5));
    world.diskFull = true;
    world.heard = [];
    for (const method of ['routines.archive', 'routines.runNow']) {
      expect((await world.ask(method, { id: routine.id })).error).toMatchObject({
        code: 'storage',
        message: expect.stringContaining('ENOSPC'),
      });
    }
    expect(await world.routine(routine)).toEqual(routine);
    expect([world.runtime.turns, world.heard.map(({ type }) => type)]).toEqual([[], ['app.storage']]);
    expect(world.shown).toMatchObject([{ summary: 'Routines cannot save' }]);

    world.diskFull = false;
    await world.pass(5 * SECOND);
    expect((await world.call('app.status')).storageFault).toBeNull();
  });

  test('a finished turn is written when the disk allows, and times that came due meanwhile are accounted for', async () => {
    const world = await startWorld();
    const routine = await world.add(every(1));
    await world.pass(MINUTE);
    world.diskFull = true;
    await world.endTurn();
    await world.pass(3 * MINUTE);
    expect([await world.story(routine), world.runtime.turns.length]).toEqual([['08:01 running'], 1]);
    world.diskFull = false;
    await world.pass(5 * SECOND);
    expect(await world.runs(routine)).toMatchObject([
      { status: 'done', endedAt: '2026-06-01T08:01:00Z' },
      { reason: 'missed', missedCount: 2 },
      { status: 'running' },
    ]);
  });

  test('the script that fills the disk can still be cancelled', async () => {
    const world = await startWorld();
    const routine = await world.add(dailyAt('23:00'));
    const { run } = await world.call('routines.runNow', { id: routine.id });
    world.diskFull = true;
    await world.ask('routines.archive', { id: routine.id });
    expect((await world.ask('routines.cancelRun', { runId: run.id })).error.message).toMatch(
      /It was stopped/,
    );
    world.diskFull = false;
    await world.pass(5 * SECOND);
    expect(await world.story(routine)).toEqual(['08:00 cancelled']);
  });
});

describe('a damaged state file', () => {
  test.each([
    ['truncated', (whole) => whole.slice(0, whole.length / 2)],
    ['emptied', () => ''],
    ['{}', () => '{}'],
    ['null', () => 'null'],
  ])('%s: it is kept and reported, and the copy carries on', async (_how, spoil) => {
    const world = await startWorld();
    const routine = await world.add(every(1), { name: 'Old' });
    await world.quit();
    const damaged = spoil(text(world, 'state.json'));
    writeFileSync(file(world, 'state.json'), damaged);
    await world.start();
    await world.add(every(5), { name: 'New' });
    await world.pass(MINUTE);
    expect([await names(world), await world.story(routine)]).toEqual([['Old', 'New'], ['08:01 running']]);
    expect(setAside(world).map((name) => text(world, name))).toEqual([damaged]);
    expect(await world.notices()).toMatchObject([{ body: expect.stringContaining(setAside(world)[0]) }]);
  });

  test('a copy that is behind runs nothing twice: history is believed, and the rest is failed', async () => {
    const world = await startWorld();
    const [ended, interrupted] = [await world.add(dailyAt('08:01')), await world.add(dailyAt('08:01'))];
    await world.call('schedule.create', {
      at: '2026-06-01T08:01:00Z',
      action: 'notifications.send',
      params: { summary: 'Once' },
    });
    copyFileSync(file(world, 'state.json'), file(world, 'old'));
    await world.pass(MINUTE);
    await world.endTurn();
    world.crash();
    copyFileSync(file(world, 'old'), file(world, 'state.copy.json'));
    truncateSync(file(world, 'state.json'), 10);
    await world.start();
    expect([await world.story(ended), await world.story(interrupted)]).toEqual([
      ['08:01 done'],
      ['08:01 failed app_stopped'],
    ]);
    expect([
      world.runtime.turns.length,
      world.shown.filter(({ summary }) => summary === 'Once').length,
    ]).toEqual([2, 1]);
    expect((await world.call('schedule.history')).firings).toHaveLength(1);
  });

  test.each([
    ['a field of the wrong type', '"minutes":7', '"minutes":"x"', ['Good']],
    ['an unknown zone', '"Asia/Tokyo"', '"Mars/Olympus"', ['Good', 'Bad']],
  ])('one record with %s is named, and the valid routines run', async (_how, from, to, left) => {
    const world = await startWorld();
    const good = await world.add(every(1), { name: 'Good' });
    await world.add(every(7), { name: 'Bad', timeZone: 'Asia/Tokyo' });
    await world.quit();
    writeFileSync(file(world, 'state.json'), text(world, 'state.json').replace(from, to));
    await world.start();
    await world.pass(7 * MINUTE);
    expect([await names(world), (await world.story(good))[0], world.runtime.turns.length]).toEqual([
      left,
      '08:01 running',
      1,
    ]);
    expect(JSON.stringify(await world.notices())).toContain('“Bad”');
  });

  test('a spoiled bot turns its routines off, and they can be given to another', async () => {
    const world = await startWorld();
    const routine = await world.add(every(1), { overlap: 'queue' });
    await world.pass(2 * MINUTE);
    world.crash();
    writeFileSync(file(world, 'state.json'), text(world, 'state.json').replace('"shell"', '"sh3ll"'));
    await world.start();
    expect(await world.story(routine)).toEqual(['08:01 failed app_stopped', '08:02 failed app_stopped']);
    expect(
      (await world.call('routines.update', { id: routine.id, botId: world.reminders, enabled: true })).routine
        .enabled,
    ).toBe(true);
  });

  test('saved by an editor, with a byte-order mark and CRLF, it is not damaged', async () => {
    const world = await startWorld();
    await world.add(every(1));
    await world.quit();
    writeFileSync(file(world, 'state.json'), `\uFEFF${text(world, 'state.json').replaceAll('\n', '\r\n')}`);
    await world.start();
    expect([await names(world), await world.notices()]).toEqual([['Job'], []]);
  });
});

describe('a damaged history', () => {
  async function withHistory() {
    const world = await startWorld();
    world.finishAtOnce();
    const routine = await world.add(every(1));
    await world.pass(200 * MINUTE);
    await world.quit();
    return { world, routine, path: file(world, 'history.db') };
  }

  test.each([
    ['truncated', (bytes) => bytes.subarray(0, bytes.length * 0.6), 50],
    [
      'overwritten in the middle',
      (bytes) => bytes.fill(0xff, bytes.length / 2, bytes.length / 2 + 16 * 4096),
      100,
    ],
    ['no database', () => Buffer.from('rubbish '.repeat(1000)), 0],
  ])('%s: it is kept, what can be read is saved, and routines carry on', async (_how, spoil, atLeast) => {
    const { world, routine, path } = await withHistory();
    const damaged = spoil(readFileSync(path));
    writeFileSync(path, damaged);
    await world.start();
    await world.pass(MINUTE);
    const story = await world.story(routine);
    expect(story.at(-1)).toBe('11:21 done');
    expect(story.length).toBeGreaterThan(atLeast);
    expect(await world.notices()).toMatchObject([{ summary: 'The history was damaged' }]);
    expect(setAside(world)).toHaveLength(1);
  });

  test.each([truncateSync, rmSync])(
    'gone or emptied: the owner is told, and nothing runs again',
    async (lose) => {
      const { world, path } = await withHistory();
      lose(path);
      await world.start();
      expect([world.runtime.turns.length, await world.notices()]).toMatchObject([
        200,
        [{ summary: 'The history was missing or empty' }],
      ]);
    },
  );
});

test.each([
  ['state.json', (path) => writeFileSync(path, '{"format":99}')],
  [
    'history.db',
    (path) => {
      using database = new DatabaseSync(path);
      database.exec('PRAGMA user_version = 99');
    },
  ],
])('a newer %s is refused untouched', async (name, makeNewer) => {
  const world = await startWorld();
  await world.quit();
  makeNewer(file(world, name));
  const contents = () => readdirSync(world.home).map((each) => [each, readFileSync(file(world, each))]);
  const before = contents();
  await expect(world.start()).rejects.toThrow(/format 99, from a newer Routines/);
  expect(contents()).toEqual(before);
});
