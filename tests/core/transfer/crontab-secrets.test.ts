import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cron, startWorld, type World } from '../support/world.ts';

const routinesOf = async (world: World) => (await world.call('routines.list')).routines;
const secretsOf = async (world: World) => (await world.call('secrets.list')).secrets.map(({ name }) => name);
const stateOf = (world: World) => readFileSync(join(world.home, 'state.json'), 'utf8');
const statuses = ({ items }) => items.map(({ status }) => status);

const CRONTAB = "BACKUP_DIR=/srv/backup\nAPI_TOKEN=it's-s3cret\n0 9 * * * backup";
/** As the first release imported that. */
const STORED = String.raw`#!/bin/sh
export SHELL=/bin/sh PATH="/usr/bin:/bin:$PATH"
export BACKUP_DIR='/srv/backup' # from the crontab
export API_TOKEN='it'\''s-s3cret' # from the crontab
cd || exit
backup`;

test('a secret variable becomes a secret of the jobs below it, once for each value', async () => {
  const world = await startWorld();
  const text = [
    'PATH=/bin\nMAILTO=ada@a.test\nBACKUP_DIR=/srv/backup\n@daily first',
    'API_TOKEN=s3cret-1\n@daily second\n# Uses s3cret-1\n@daily third',
    'API_TOKEN=s3cret-2\n@daily fourth\nAPI_TOKEN=\n@daily fifth',
    'UNUSED_TOKEN=s3cret-3\nexport DB_PASSWORD=s3cret-4\nDB_PASSWORD="s3cret-5',
  ].join('\n');
  const plan = await world.call('transfer.preview', { text });
  expect(await secretsOf(world)).toEqual([]);
  expect(plan.items[1].note).toBe('API_TOKEN is kept as a secret, out of its script.');
  expect(plan.problems.map((problem) => problem.text)).toEqual(['export DB_PASSWORD=…', 'DB_PASSWORD=…']);
  expect(await world.call('transfer.import', { text })).toEqual(plan);

  const [one, other, ...more] = await secretsOf(world);
  const routines = await routinesOf(world);
  expect([routines.map(({ secrets }) => secrets), more]).toEqual([[[], [one], [one], [other], []], []]);
  for (const kept of ["PATH='/bin'", "MAILTO='ada@a.test'", "BACKUP_DIR='/srv/backup'"])
    expect(routines[1].prompt).toContain(kept);
  expect(JSON.stringify(plan) + stateOf(world)).not.toContain('s3cret');

  const again = await world.call('transfer.import', { text });
  expect(statuses(again)).toEqual(Array(5).fill('exists'));
  expect(again.items[1].note).toContain('keeps the value that it has here for API_TOKEN');
  expect(await secretsOf(world)).toEqual([one, other]);
});

test('a crontab’s variable neither gets nor replaces the owner’s secret, and the bot’s are named', async () => {
  const world = await startWorld();
  await world.call('secrets.set', { name: 'API_TOKEN', command: 'mine' });
  await world.call('bots.update', { id: world.shell, secrets: ['OF_BOT'] });
  const { items, notes } = await world.call('transfer.import', { text: CRONTAB });
  const [mine, added] = (await world.call('secrets.list')).secrets;
  expect([mine, added]).toMatchObject([{ command: 'mine', routineIds: [] }, { variable: 'API_TOKEN' }]);
  expect(items[0].note).toContain(`the secret ${added.name}`);
  expect(notes).toEqual(['Each job gets the secrets of the bot “Shell”: OF_BOT.']);
});

test('a start moves them out of stored scripts, once, and the crontab and an old export are still known', async () => {
  const world = await startWorld();
  const schedule = cron('0 9 * * *');
  await world.add(schedule, { prompt: STORED });
  const { id } = await world.add(schedule, { prompt: `${STORED} --all` });
  await world.call('routines.archive', { id });
  await world.restart();
  await world.restart();
  expect(await routinesOf(world)).toMatchObject([
    { enabled: true, secrets: ['API_TOKEN'], prompt: expect.stringContaining("BACKUP_DIR='/srv/backup'") },
  ]);
  expect(stateOf(world)).not.toContain('s3cret');

  const prompt = STORED.replaceAll(/(\w+)='.*'/g, '$1="${$1:?was left out of the export}"');
  const exported = JSON.stringify({
    format: 'routines',
    version: 1,
    bots: [{ name: 'Shell', runtime: { kind: 'shell' } }],
    routines: [{ name: 'Job', bot: 'Shell', prompt, schedule, timeZone: 'UTC' }],
  });
  for (const text of [CRONTAB, exported, (await world.call('transfer.export')).text])
    expect(statuses(await world.call('transfer.import', { text }))).not.toContain('new');
  expect(await secretsOf(world)).toEqual(['API_TOKEN']);
});

test.each([
  ['sets the variable before', STORED.replace('\n', '\nAPI_TOKEN=$(other)\n')],
  ['writes the line to a file', `cat > env <<'END'\n${STORED}\nEND`],
])('a script that %s is left as it is', async (_how, prompt) => {
  const world = await startWorld();
  await world.add(cron('0 9 * * *'), { prompt });
  await world.restart();
  expect(await routinesOf(world)).toMatchObject([{ prompt, secrets: [] }]);
});
