import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { every, startWorld, type World } from '../support/world.ts';

const MARK = 'LEFT_OUT_OF_THE_EXPORT';
const demand = (name: string) => `${name}="\${${name}:?was left out of the export}"`;
const routinesOf = async (world: World) => (await world.call('routines.list')).routines;

async function expectNothingNew(world: World, text: string) {
  const { items } = await world.call('transfer.preview', { text });
  expect(items.filter(({ status }) => status === 'new')).toEqual([]);
}

/** Exports, and imports on another computer. Neither takes the file a second time. */
async function moved(from: World) {
  const { text, leftOut } = await from.call('transfer.export');
  expect(text + leftOut.join()).not.toContain('s3cret');
  const to = await startWorld();
  await to.call('transfer.import', { text });
  for (const world of [from, to]) await expectNothingNew(world, text);
  return { to, text, leftOut, routines: await routinesOf(to) };
}

async function runOf(world: World, { id }) {
  return (await world.call('routines.runNow', { id })).run;
}

test('a crontab for bash loses its secrets and keeps the rest', async () => {
  const from = await startWorld();
  const job = `PGPASSWORD='s3cret 1' dump sort_key=name | curl -H 'Authorization: Bearer s3cret' ftp://a:s3cret@b`;
  await from.call('transfer.import', { text: `SHELL=/bin/bash\nBACKUP_DIR=/srv/backup\n@daily ${job}` });
  const { routines, leftOut } = await moved(from);
  for (const kept of [
    "BACKUP_DIR='/srv/backup'",
    `${demand('PGPASSWORD')} dump sort_key=name`,
    `a:${MARK}@b`,
  ])
    expect(routines[0].prompt).toContain(kept);
  expect(leftOut).toEqual([
    'The values of PGPASSWORD, set in the routine “dump”.',
    'What looks like a secret in the routine “dump”.',
  ]);
});

test('of a crontab’s variables, only those that are plainly settings are exported', async () => {
  const from = await startWorld();
  const secret = ['X=swordfish', 'PIN=4711', 'WORDS=correct horse', 'PING=https://a.test/topic', "Q=it's"];
  const kept = [
    'PATH=/a:/b',
    'MAILTO=ada',
    'OUT=/srv/a b',
    'KEEP=14',
    'DB_HOST=db1',
    'SITE=https://a.test',
    'TO=a@b.test',
    'DEBUG=true',
  ];
  await from.call('transfer.import', { text: [...secret, ...kept, '@daily job'].join('\n') });
  const [{ prompt }] = (await moved(from)).routines;
  for (const line of secret) expect(prompt).toContain(`export ${demand(line.split('=')[0]!)} #`);
  for (const line of kept) expect(prompt).toContain(`export ${line.replace('=', "='")}' #`);
});

test('a name that holds a secret is refused, and not repeated', async () => {
  const world = await startWorld();
  const name = 'PGPASSWORD=s3cret pg_dump';
  const { id } = await world.add(every(5), { name: 'Change the password of the shop' });
  for (const call of [() => world.add(every(5), { name }), () => world.call('routines.update', { id, name })])
    await expect(call()).rejects.toMatchObject({
      field: 'name',
      message: expect.not.stringContaining('s3cret'),
    });
  expect(await routinesOf(world)).toMatchObject([{ name: 'Change the password of the shop' }]);
});

test.each([
  ['two values in one script', ['TOKEN=s3cret1 a; TOKEN=s3cret2 b']],
  ['two values in two routines', ['TOKEN=s3cret1 a', 'TOKEN=s3cret2 b']],
  ['a computed value too', ['TOKEN=$(a) ; TOKEN=s3cret b']],
  ['a here-document', ["cat > .env <<'END'\nTOKEN=s3cret\nEND"]],
  ['another language', ['#!/usr/bin/python3\nTOKEN="s3cret"']],
])('a variable of the bot does not stand for a secret with %s', async (_what, prompts) => {
  const from = await startWorld();
  for (const prompt of prompts) await from.add(every(5), { prompt });
  const { to, routines } = await moved(from);
  await to.call('bots.update', { id: to.shell, runtime: { kind: 'shell', env: { TOKEN: 'one' } } });
  const again = await moved(to);
  for (const [world, routine] of [
    [to, routines[0]],
    [again.to, again.routines[0]],
  ])
    expect(await runOf(world, routine)).toMatchObject({
      status: 'failed',
      detail: expect.stringContaining(MARK),
    });
  expect(to.runtime.open).toEqual([]);
});

test('a request, its gate and its agent start only once every secret is back, and are then the same', async () => {
  const from = await startWorld();
  const args = ['--header', 'Authorization: Bearer s3cret'];
  const botId = await from.addAgent({ cwd: '~/work', args });
  const work = { prompt: 'Sign in with password s3cret1 and look', gate: 'curl -u a:s3cret b' };
  await from.add(every(5), { botId, ...work });
  const { to, text, routines } = await moved(from);
  const [routine] = routines;
  expect((await runOf(to, routine)).detail).toContain("its text, its gate and its bot's arguments");
  await to.call('routines.update', { id: routine.id, ...work });
  await to.call('bots.update', { id: routine.botId, runtime: { kind: 'agent', command: 'agent', args } });
  expect((await runOf(to, routine)).status).not.toBe('failed');
  await expectNothingNew(to, text);
});

test('a secret in a comment is left out, and the script runs without it', async () => {
  const from = await startWorld();
  await from.add(every(5), { prompt: "# Don't use PGPASSWORD=s3cret\nwork" });
  const { to, routines } = await moved(from);
  expect((await runOf(to, routines[0])).status).not.toBe('failed');
});

test('an export of the first release is still known at its source, and its names are cleaned elsewhere', async () => {
  const source = await startWorld();
  await source.call('transfer.import', { text: 'DIR=/srv\n@daily mysqldump -ps3cret sort_key=name' });
  const [{ prompt, schedule }] = await routinesOf(source);
  const routine = {
    name: 'mysqldump -ps3cret',
    bot: 'Shell',
    prompt: prompt.replace("DIR='/srv'", demand('DIR')).replace('sort_key=name', demand('sort_key')),
    schedule,
    timeZone: 'UTC',
  };
  const bots = [{ name: 'Shell', runtime: { kind: 'shell' } }];
  const text = JSON.stringify({ format: 'routines', version: 1, bots, routines: [routine] });
  await expectNothingNew(source, text);
  const other = await startWorld();
  await other.call('transfer.import', { text });
  expect(await routinesOf(other)).toMatchObject([{ name: 'mysqldump' }]);
});

test('stored names that hold a secret, or the start of one, are changed at the next start, once', async () => {
  const world = await startWorld();
  const cut = 'curl https://ada:s3cret-and-then-a-lot-more-of-it@a.test';
  const stored = [
    ['PGPASSWORD=s3cret pg_dump db', 'PGPASSWORD=s3cret pg_dump db'],
    ['PGPASSWORD=s3cret pg_dump other', 'pg_dump other'],
    [cut.slice(0, 40), cut],
    ['Change the password of the shop’s database', 'PGPASSWORD=database1 psql'],
    ['restic backup ~', 'restic backup ~'],
  ];
  for (const [index, [, prompt]] of stored.entries())
    await world.add(every(5), { name: `Name ${index}`, prompt });
  await world.quit();
  const file = join(world.home, 'state.json');
  writeFileSync(
    file,
    readFileSync(file, 'utf8').replaceAll(/Name (\d)/g, (_all, index) => stored[index]![0]!),
  );
  await world.start();
  await world.restart();
  expect((await routinesOf(world)).map(({ name }) => name)).toEqual([
    'pg_dump',
    'pg_dump (2)',
    'curl',
    'Change the password of the shop’s database',
    'restic backup ~',
  ]);
  expect(await world.notices()).toMatchObject([{ summary: expect.stringContaining('3 routines renamed') }]);
  expect(JSON.stringify(world.shown)).not.toContain('s3cret');
});
