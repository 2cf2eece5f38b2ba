import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { DataFolder } from '../../../src-main/store/folder.ts';
import { every, HOUR, MINUTE, startWorld } from '../support/world.ts';
import { copyFixture, expectedOf, FIXTURES, KILLED_FIXTURE } from './fixture-folder.ts';

/** `before` is called ahead of each call that changes the disk. SQLite's own writes lie between two of them. */
const disk = vi.hoisted(() => {
  const hooks = {
    before: undefined as (() => void) | undefined,
    watched:
      (real) =>
      (...args) => {
        const { before } = hooks;
        hooks.before = undefined;
        try {
          before?.();
          return real(...args);
        } finally {
          hooks.before = before;
        }
      },
  };
  return hooks;
});
vi.mock('node:fs', async (original) => {
  const fs = await original<any>();
  const names = ['copyFileSync', 'fsyncSync', 'mkdirSync', 'openSync', 'rmSync', 'writeFileSync'];
  return { ...fs, ...Object.fromEntries(names.map((name) => [name, disk.watched(fs[name])])) };
});
vi.mock('../../../src-main/store/files.ts', async (original) => {
  const files = await original<any>();
  return { ...files, rename: disk.watched(files.rename) };
});

const { now, replies } = expectedOf(KILLED_FIXTURE);

function open(change: (home: string) => void = () => {}) {
  return startWorld(now, ({ home }) => {
    copyFixture(KILLED_FIXTURE, home);
    change(home);
  });
}

function newFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'routines-upgrade-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

function editState(home, edit: (state: any) => void) {
  const state = JSON.parse(readFileSync(join(home, 'state.json'), 'utf8'));
  edit(state);
  writeFileSync(join(home, 'state.json'), JSON.stringify(state));
}

/** All that the first release would read of a folder. */
function oldContentsOf(folder) {
  using database = new DatabaseSync(join(folder, 'history.db'));
  const tables = ['runs', 'messages', 'firings'].map((table) =>
    database.prepare(`SELECT * FROM ${table}`).all(),
  );
  return JSON.stringify([readFileSync(join(folder, 'state.json'), 'utf8'), tables]);
}

function originalContents() {
  const folder = newFolder();
  copyFixture(KILLED_FIXTURE, folder);
  return oldContentsOf(folder);
}

async function expectWhole(world) {
  for (const { method, params, reply } of replies)
    expect(await world.call(method, params)).toMatchObject(reply);
}

const byName = async (world) =>
  Object.fromEntries((await world.call('routines.list')).routines.map((routine) => [routine.name, routine]));
const summaries = async (world) => (await world.notices()).map(({ summary }) => summary);

describe('a folder of format 1', () => {
  test('has the processes that it left ended, by what it knew of each', async () => {
    const { endedTrees } = await open();
    expect(endedTrees.map(({ mark, root }) => `${mark.slice(0, 3)} ${root?.pid}`).sort()).toEqual([
      'bot 4343',
      'msg 4242',
      'msg undefined',
      'run 4242',
    ]);
  });

  test.each([
    ['a', null, ['/a failed', '/a recovered', '/a result']],
    ['a', 'a', ['/a failed', '/a recovered', '/a result']],
    ['a', 'b', ['/b failed', '/a recovered', '/a result']],
    [null, 'b', ['/b failed']],
  ])(
    'with the webhooks %s and %s has channels that get the same posts',
    async (usual, forFailures, posts) => {
      const [webhookUrl, webhookFailureUrl] = [usual, forFailures].map(
        (path) => path && `https://hook.test/${path}`,
      );
      const world = await open((home) =>
        editState(home, (state) => Object.assign(state.settings, { webhookUrl, webhookFailureUrl })),
      );
      world.finishAtOnce();
      await world.pass(MINUTE);
      const { id } = await world.add(every(6000), { notify: 'results', prompt: 'mine' });
      for (const status of ['failed', 'done', 'done']) {
        world.runtime.answer = () => ({ status, reason: 'error', detail: 'It broke.' });
        await world.call('routines.runNow', { id });
        await world.pass(MINUTE);
      }
      const arrived = world.network.arrived.filter(({ routineId }) => routineId === id);
      expect(arrived.map(({ path, event }) => `${path} ${event}`)).toEqual(posts);
      expect(readFileSync(join(world.home, 'state.json'), 'utf8')).not.toContain('hook.test/');
    },
  );

  test('has each open run carry on, and a waiting turn is not charged twice', async () => {
    const world = await open();
    while (world.agent.open.length > 0) await world.reply('Done.');
    await world.endTurn();
    world.finishAtOnce();
    await world.pass(HOUR);
    const routines = await byName(world);
    const stories = {};
    for (const name of ['Retry', 'Queue', 'Gate', 'Waking', 'Posted', 'Budgeted', 'Switched off'])
      stories[name] = await world.story(routines[name]);
    expect(stories).toEqual({
      Retry: ['08:55 done'],
      Queue: ['08:57 failed app_stopped', '08:58 done'],
      Gate: ['08:58 failed app_stopped'],
      Waking: ['09:01 done'],
      Posted: ['08:58 done'],
      Budgeted: ['07:40 done', '08:20 skipped budget', '09:00 skipped budget', '09:40 skipped budget'],
      'Switched off': ['07:40 done', '09:30 done'],
    });
    expect(world.agent.turns.map(({ message }) => message.text)).toEqual([
      'work',
      'Deferred',
      'Tell me more',
    ]);
    expect((await world.call('schedule.history')).firings).toMatchObject([
      { status: 'done' },
      { status: 'done' },
    ]);
    expect((await byName(world)).Retry.lastRun.attempts).toBe(2);
  });

  test('says why each routine is off, and turns none on', async () => {
    const routines = await byName(await open());
    const off = Object.values(routines).filter(({ enabled }) => !enabled);
    expect(Object.fromEntries(off.map(({ name, standing }) => [name, standing.is]))).toEqual({
      'Gave up': 'turned_itself_off',
      Mended: 'off',
      'Switched off': 'off',
      'Done once': 'finished',
    });
  });

  test('gives a long output in pages as far as it had kept it', async () => {
    const world = await open();
    const id = (await byName(world)).Long.lastRun.messageId;
    let text = '';
    for (let from = 0; from !== null;) {
      const page = await world.call('messages.output', { id, from, limit: 9999 });
      [text, from] = [text + page.text, page.next];
    }
    expect(text).toBe((await world.call('messages.get', { id })).message.output);
  });

  test('loses no history to the old default of a year, and keeps an age that the owner chose', async () => {
    const world = await startWorld('2028-09-01T00:00:00Z', ({ home }) => {
      copyFixture(KILLED_FIXTURE, home);
      editState(home, (state) => (state.latestClock = '2028-09-01T00:00:00Z'));
    });
    await world.pass(11 * MINUTE);
    expect((await world.story((await byName(world)).Long))[0]).toBe('07:05 done');
    const chosen = await open((home) => editState(home, ({ settings }) => (settings.historyDays = 30)));
    expect((await chosen.call('settings.get')).settings).toMatchObject({
      historyDays: 30,
      historyMegabytes: 2048,
    });
  });

  test('is kept as it was, and going back to that and upgrading again works', async () => {
    const world = await open();
    await world.quit();
    const kept = join(world.home, 'format-1');
    expect(oldContentsOf(kept)).toBe(originalContents());
    cpSync(kept, world.home, { recursive: true });
    await world.start();
    await expectWhole(world);
  });

  test('is refused untouched when only its state is put back', async () => {
    const world = await open();
    await world.quit();
    cpSync(join(world.home, 'format-1/state.json'), join(world.home, 'state.json'));
    await expect(world.start()).rejects.toThrow(/not from the same time/);
    rmSync(join(world.home, 'history.db'));
    await world.start();
    expect(await summaries(world)).toContain('The history was missing or empty');
  });
});

describe('at every step of the upgrade', () => {
  /** The folder as a kill would leave it, each time that this differs. */
  function foldersOnTheWay() {
    const [home, found] = [newFolder(), new Map<string, string>()];
    copyFixture(KILLED_FIXTURE, home);
    let steps = 0;
    disk.before = () => {
      steps++;
      const files = readdirSync(home, { recursive: true, withFileTypes: true }).map((entry) =>
        entry.isFile()
          ? `${entry.name} ${readFileSync(join(entry.parentPath, entry.name)).length}`
          : entry.name,
      );
      if (found.has(files.join())) return;
      found.set(files.join(), newFolder());
      cpSync(home, found.get(files.join()), { recursive: true });
    };
    try {
      new DataFolder(home).close();
    } finally {
      disk.before = undefined;
    }
    return { folders: [...found.values()], steps };
  }

  const upgraded = (folder) => startWorld(now, ({ home }) => cpSync(folder, home, { recursive: true }));

  test('a kill loses nothing', async () => {
    const [{ folders }, original] = [foldersOnTheWay(), originalContents()];
    expect(folders.length).toBeGreaterThan(12);
    for (const folder of folders) {
      const world = await upgraded(folder);
      await expectWhole(world);
      expect(oldContentsOf(join(world.home, 'format-1'))).toBe(original);
    }
  });

  test('a full disk loses nothing', async () => {
    const { steps } = foldersOnTheWay();
    for (let full = 0; full < steps; full++) {
      const folder = newFolder();
      copyFixture(KILLED_FIXTURE, folder);
      let step = 0;
      disk.before = () => {
        if (step++ === full) throw new Error('ENOSPC: no space left on device');
      };
      try {
        new DataFolder(folder).close();
      } catch (error) {
        expect(error.message).toContain('ENOSPC');
      } finally {
        disk.before = undefined;
      }
      await expectWhole(await upgraded(folder));
    }
  });
});

describe('a damaged folder of format 1', () => {
  const original = join(FIXTURES, KILLED_FIXTURE);
  const spoil = (name, change) => (home) =>
    writeFileSync(join(home, name), change(readFileSync(join(home, name))));

  test.each([
    ['cut short', spoil('history.db', (bytes) => bytes.subarray(0, 60_000))],
    ['overwritten in part', spoil('history.db', (bytes) => bytes.fill(0xa5, 60_000, 200_000))],
    [
      'no database',
      (home) =>
        ['history.db', 'history.db-wal'].forEach((name) =>
          writeFileSync(join(home, name), 'rubbish '.repeat(999)),
        ),
    ],
    ['gone', (home) => ['history.db', 'history.db-wal'].forEach((name) => rmSync(join(home, name)))],
  ])('with its history %s keeps every routine and pending action, and says so', async (_how, damage) => {
    const world = await open(damage);
    expect([
      Object.keys(await byName(world)).length,
      (await world.call('schedule.list')).events.length,
    ]).toEqual([20, 1]);
    expect(await summaries(world)).toContainEqual(expect.stringMatching(/^The history was/));
  });

  test('with its state cut short carries on from the copy, and begins nothing that may have run', async () => {
    const world = await open((home) => {
      cpSync(join(original, 'state.json'), join(home, 'state.copy.json'));
      truncateSync(join(home, 'state.json'), 500);
    });
    await world.pass(MINUTE);
    expect([Object.keys(await byName(world)).length, world.runtime.turns, world.agent.turns]).toEqual([
      20,
      [],
      [],
    ]);
    expect(await summaries(world)).toContain('Your routines were restored from a copy');
  });

  test('with no state that can be read keeps its history', async () => {
    const world = await open((home) => writeFileSync(join(home, 'state.json'), 'rubbish'));
    expect((await world.call('routines.runs', {})).runs.length).toBeGreaterThan(15);
    expect(await summaries(world)).toEqual(['Your routines could not be read']);
  });

  test.each(['bots', 'routines', 'grants', 'runs', 'messages', 'actions', 'firings', 'notices'])(
    'with one of its %s spoiled opens, and says so',
    async (list) => {
      const world = await open((home) => editState(home, (state) => (state[list][0].id = { is: 7 })));
      await world.pass(MINUTE);
      expect(Object.keys(await byName(world)).length).toBe(list === 'routines' ? 19 : 20);
      expect(await summaries(world)).toContainEqual(expect.stringContaining('damaged'));
    },
  );
});
