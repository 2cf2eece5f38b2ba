import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DAY, startWorld } from '../support/world.ts';

const SAMPLE = readFileSync(join(import.meta.dirname, '../../jobs/samples/crontab'), 'utf8');

async function preview(text: string, more = {}) {
  return (await startWorld()).call('transfer.preview', { text, ...more });
}

test('a preview says what the import then does, and changes nothing', async () => {
  const world = await startWorld();
  const [writes, heard] = [world.writes, world.heard.length];
  const plan = await world.call('transfer.preview', { text: SAMPLE });
  expect(plan.items.map(({ line, name, words, timeZone }) => [line, name, words, timeZone])).toEqual([
    [6, 'Nightly backup', 'Every day at 2:30', 'UTC'],
    [10, 'sync-mail --quiet', 'Every 15 minutes from 9:00 to 17:45 on weekdays', 'UTC'],
    [15, '東京チームへの朝の連絡', 'Monthly on the 1st at 9:00', 'Asia/Tokyo'],
  ]);
  expect(plan.problems.map(({ line }) => line)).toEqual([11, 16]);
  expect(plan.notes).toEqual([expect.stringMatching(/^Line 2: Routines sends no mail/)]);
  await world.pass(DAY);
  await world.call('notices.dismiss', { id: 'none' });
  expect([world.writes, world.heard.length]).toEqual([writes, heard]);

  expect(await world.call('transfer.import', { text: SAMPLE })).toEqual(plan);
  expect(world.writes).toBe(writes + 1);
  await world.pass(DAY);
  const { routines } = await world.call('routines.list');
  const asInCron = {
    enabled: false,
    lastRun: null,
    missed: 'skip',
    leaveRunning: true,
    timeoutSeconds: 604_800,
  };
  expect(routines).toMatchObject([asInCron, asInCron, asInCron]);
});

test.each([
  ['a byte-order mark and CRLF', (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
  ['CR alone', (text) => text.replaceAll('\n', '\r')],
  ['no last newline', (text) => text.trimEnd()],
  ['indented lines', (text) => text.replaceAll(/^/gm, ' \t')],
  ['spaces at the ends of lines', (text) => text.replaceAll(/(?<!due\.)$/gm, '  ')],
  ['tabs between fields', (text) => text.replace('30 2 * * *', '30\t2 \t*\t*\t*')],
])('a crontab with %s is the same crontab', async (_how, saved) => {
  const world = await startWorld();
  await world.call('transfer.import', { text: SAMPLE });
  const { items, problems } = await world.call('transfer.import', { text: saved(SAMPLE) });
  expect(items.map(({ status, note }) => [status, note])).toEqual(Array(3).fill(['exists', undefined]));
  expect(problems.map(({ line }) => line)).toEqual([11, 16]);
});

test.each([
  ['# Backup\n@daily job', 'Backup'],
  ['### ---- Backup ---- ###\n#\n@daily job', 'Backup'],
  [
    '# Back up the shop\n# to the NAS\n# Keeps a week\n@daily job',
    'Back up the shop to the NAS. Keeps a week',
  ],
  ['# 5 am backup of the shop database\n@daily job', '5 am backup of the shop database'],
  ['#Ansible: rotate logs\n@daily job', 'rotate logs'],
  ['@daily job # Tidy up', 'Tidy up'],
  ['@daily echo "a # b"', 'echo "a # b"'],
  ['# Far above\n\n@daily job', 'job'],
  ['# About the path\nPATH=/bin\n@daily job', 'job'],
  ['# Old\n#0 8 * * 1 old\n@daily job', 'job'],
  ['# @reboot old\n@daily job', 'job'],
  ['#MAILTO=ada\n@daily job', 'job'],
  ['# Edit this file to introduce tasks.\n#\n# m h  dom mon dow   command\n@daily job', 'job'],
  ['# ┌── minute\n# │ ┌── hour\n# * * * * *\n@daily job', 'job'],
  ['@daily PGPASSWORD="a b" DB=x pg_dump shop > dump.sql 2>&1', 'pg_dump shop'],
  ['@daily cd /srv && API_TOKEN=abc sync', 'cd /srv && sync'],
  ['# Twin\n@daily a\n# twin\n@daily b', 'twin (2)'],
])('the last job of %j is named %j', async (text, name) => {
  expect((await preview(text)).items.at(-1).name).toBe(name);
});

test.each([
  ['@reboot job', 'not a time'],
  ['@fortnightly job', 'not a cron macro'],
  ['@daily', 'then a command'],
  ['0 9 * * job', 'then a command'],
  ['0 9 * * run job', 'day of week'],
  ['0 0 30 2 * job', 'never runs'],
  ['0 0 9 * * * job', 'six time fields'],
  ['0 0 9 * * MON-FRI job', 'six time fields'],
  ['0~30 9 * * * job', 'at random'],
  ['17 * * * * root run-parts /etc/cron.hourly', 'system crontab'],
  ['@daily %only input', 'then a command'],
  ['export A=1', 'no export'],
  ['A="open', 'must end'],
  ['A="a" # why', 'must end'],
  ['my-name=1', 'letters, digits'],
  ['@daily cat caf\uFFFD', 'UTF-8'],
  ['  && more', 'no job'],
  [`@daily ${'x'.repeat(40_000)}`, 'longer than'],
])('a line that cannot be taken is listed with its number and reason (%#)', async (line, reason) => {
  const { items, problems } = await preview(`@hourly first\n${line}\n-0 9 * * * -n last`);
  expect(problems).toMatchObject([{ line: 2, reason: expect.stringContaining(reason) }]);
  expect(items.map(({ prompt }) => prompt)).toEqual(['first', 'last']);
});

test('CRON_TZ holds from its line on, and no job is given a zone by guess', async () => {
  const text =
    '@daily a\nCRON_TZ = "asia/tokyo"\n@daily b\nCRON_TZ=Mars/Base\n@daily c\nCRON_TZ=\nTZ=UTC\n@daily d';
  const { items, problems, notes } = await preview(text, { timeZone: 'Europe/Berlin' });
  expect(items.map(({ timeZone }) => timeZone)).toEqual(['Europe/Berlin', 'Asia/Tokyo', 'Europe/Berlin']);
  expect(problems.map(({ line }) => line)).toEqual([4, 5]);
  expect(notes).toEqual([expect.stringContaining('only CRON_TZ')]);
});

test('a second import adds only what is new, whatever was renamed, turned on or archived', async () => {
  const world = await startWorld();
  const text = '@daily twin\n@daily twin\nDB=a\n@daily dump';
  await world.call('transfer.import', { text });
  const [first, second] = (await world.call('routines.list')).routines;
  await world.call('routines.update', { id: first.id, name: 'Mine', enabled: true });
  await world.call('routines.archive', { id: second.id });
  const { items } = await world.call('transfer.import', { text: `${text}\nDB=b\n@daily dump` });
  expect(items.map(({ status, note }) => [status, note])).toEqual([
    ['exists', 'Here it is named “Mine”.'],
    ['exists', 'It is in the archive.'],
    ['exists', undefined],
    ['new', undefined],
  ]);
  expect(await world.routine(first)).toMatchObject({ enabled: true });
});

test('only a shell bot is given a crontab', async () => {
  const world = await startWorld();
  const { error } = await world.ask('transfer.import', { text: '@daily job', botId: world.reminders });
  expect(error).toMatchObject({ field: 'botId', message: expect.stringContaining('needs a shell bot') });
});
