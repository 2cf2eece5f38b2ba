import { homedir } from 'node:os';
import { describe, expect, test } from 'vitest';
import { every, MINUTE, SECOND, startWorld, type World } from './support/world.ts';

const FOLDERS = ['/work/a', '/work/b', '/work/c'];
const BROKE = { status: 'failed', reason: 'error', detail: 'It broke.', exitCode: 1 } as const;

const story = async (world: World, routine) =>
  (await world.runs(routine)).map((run) =>
    [run.folder.at(-1), run.status, run.reason].filter(Boolean).join(' '),
  );

function failIn(world: World, ...names: string[]) {
  world.runtime.answer = ({ config, write }) => {
    write(`in ${config.cwd}\n`);
    return names.includes(config.cwd.at(-1)) ? BROKE : { status: 'done' };
  };
}

describe('a routine with several folders', () => {
  test('has one run in each for every time, gate included, and a folder counts once however it is spelt', async () => {
    const world = await startWorld();
    world.finishAtOnce();
    const routine = await world.add(every(10), {
      gate: 'true',
      folders: ['/work/a', ' ~/b', '/work/a/', `${homedir()}/b`],
    });
    await world.pass(10 * MINUTE);
    expect((await world.runs(routine)).map(({ folder, status }) => [folder, status])).toEqual([
      ['/work/a', 'done'],
      ['~/b', 'done'],
    ]);
    expect(world.runtime.turns.map(({ config }) => config.cwd)).toEqual([
      '/work/a',
      '~/b',
      '/work/a',
      `${homedir()}/b`,
    ]);
  });

  test.each([
    ['skip', ['a done', 'b done', 'c done', 'a done', 'b skipped overlap', 'c done']],
    ['queue', ['a done', 'b done', 'c done', 'a done', 'b done', 'c done']],
  ])('overlaps by folder, with %s', async (overlap, expected) => {
    const world = await startWorld();
    world.runtime.answer = ({ config }) => (config.cwd === '/work/b' ? undefined : { status: 'done' });
    const routine = await world.add(every(10), { folders: FOLDERS, overlap });
    await world.pass(20 * MINUTE);
    expect(world.runtime.open).toHaveLength(1);
    world.finishAtOnce();
    await world.endTurn();
    expect(await story(world, routine)).toEqual(expected);
  });

  test('shares its budget', async () => {
    const world = await startWorld();
    world.finishAtOnce();
    const routine = await world.add(every(10), { folders: FOLDERS, maxRunsPerDay: 2 });
    await world.pass(10 * MINUTE);
    expect(await story(world, routine)).toEqual(['a done', 'b done', 'c skipped budget']);
  });

  test('has a streak in each, which no other folder’s success ends, and is told once for the lot', async () => {
    const world = await startWorld();
    const routine = await world.add(every(10), { folders: FOLDERS });
    const round = async (...failing: string[]) => {
      failIn(world, ...failing);
      await world.pass(10 * MINUTE);
      const { failures, standing } = await world.routine(routine);
      return [failures, standing.detail, world.shown.splice(0).map(({ summary }) => summary)];
    };
    expect(await round('a', 'b')).toEqual([
      1,
      expect.stringContaining('It broke.'),
      ['“Job” failed in 2 of 3 folders'],
    ]);
    expect(await round('a', 'b')).toEqual([2, expect.anything(), []]);
    expect(await round('a')).toEqual([
      3,
      'In /work/a: It broke.',
      ['“Job” works again in some of its folders'],
    ]);
    expect(await round('a', 'c')).toEqual([4, 'In /work/a: It broke.', ['“Job” failed in 2 of 3 folders']]);
    await world.call('routines.update', { id: routine.id, folders: FOLDERS.slice(1) });
    expect(await world.routine(routine)).toMatchObject({
      failures: 1,
      standing: { detail: 'In /work/c: It broke.' },
    });
    expect(await round()).toEqual([0, undefined, ['“Job” works again']]);
  });

  test('sends one post with every folder’s output, and pings once, after its last run', async () => {
    const world = await startWorld();
    const deliver = [{ channelId: await world.addChannel('hook', { events: [] }), on: ['result', 'failed'] }];
    await world.add(every(10), { folders: FOLDERS, deliver, pingUrl: 'https://ping.invalid/p' });
    await world.pass(10 * MINUTE);
    for (const result of [BROKE, undefined, undefined]) {
      expect(world.network.arrived.map(({ path }) => path)).toEqual(['/p/start']);
      world.runtime.open[0].write(`in ${world.runtime.open[0].config.cwd}`);
      await world.endTurn(result);
    }
    await world.pass(SECOND);
    expect(world.network.arrived.map(({ path }) => path).sort()).toEqual(['/hook', '/p/fail', '/p/start']);
    expect(world.network.arrived.find(({ path }) => path === '/hook')).toMatchObject({
      event: 'failed',
      output: '## a\n\nin /work/a\n\n## b\n\nin /work/b\n\n## c\n\nin /work/c',
    });
  });

  test('is told of once after a crash', async () => {
    const world = await startWorld();
    const routine = await world.add(every(10), { folders: FOLDERS });
    await world.pass(10 * MINUTE);
    await world.restart({ how: 'crash' });
    await world.pass(SECOND);
    expect(await story(world, routine)).toEqual(['a', 'b', 'c'].map((name) => `${name} failed app_stopped`));
    expect(world.shown.map(({ summary }) => summary)).toEqual(['“Job” failed in 3 of 3 folders']);
  });

  test('runs now in all, or in the one that is named', async () => {
    const world = await startWorld();
    world.finishAtOnce();
    const { id } = await world.add(every(10), { folders: FOLDERS });
    const foldersOf = async (folder?: string) =>
      (await world.call('routines.runNow', { id, folder })).runs.map((run) => run.folder);
    expect([await foldersOf(), await foldersOf('/work/b/')]).toEqual([FOLDERS, ['/work/b']]);
    expect((await world.ask('routines.runNow', { id, folder: '/etc' })).error).toMatchObject({
      field: 'folder',
    });
  });
});

test.each([
  ['shell', { model: 'small' }],
  ['shell', { allow: ['run: ls'] }],
  ['reminders', { folders: ['/work'] }],
  ['reminders', { check: 'true' }],
])('the bot %s refuses %j, which would have no effect', async (bot, fields) => {
  const world = await startWorld();
  await expect(world.add(every(10), { botId: world[bot], ...fields })).rejects.toThrow(
    `no use for ${Object.keys(fields)[0]}`,
  );
});
