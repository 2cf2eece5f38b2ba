import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import ICAL from 'ical.js';
import { expect, onTestFinished } from 'vitest';
import { Sandbox } from '../daemon/sandbox.ts';
import { CRON_LINES } from './cron-lines.ts';
import { test } from './owner.ts';

const SAMPLE = readFileSync(join(import.meta.dirname, 'samples/crontab'), 'utf8');

test('a crontab moves in turned off, runs once it is on, and moves out again with no secrets', async ({
  owner,
}) => {
  const saved = SAMPLE.replace('/srv/back ups', owner.path('back ups')).replaceAll('\n', '\r\n');
  writeFileSync(owner.path('saved'), `\uFEFF${saved}`);
  owner.sandbox.install('crontab', 'cat ~/saved');
  await owner.types('mkdir Documents "back ups"');
  expect(await owner.follows('Moving')).toMatch(
    /Every day at 2:30.*Line 11.*@reboot.*Would import 3.*Imported 3/s,
  );
  expect(await owner.types('routines import saved')).toContain('Imported 0');
  expect(await owner.liveThrough('2027-03-01T02:30', 'Nightly backup')).toBeUndefined();

  await owner.follows('Moving', 1);
  expect(await owner.liveThrough('2027-03-02T02:30', 'Nightly backup')).toMatchObject({ status: 'done' });
  expect(await owner.types('ls "back ups"')).toBe('2027-03-02.tgz\n');

  await owner.follows('Moving', 2);
  const calendar = new ICAL.Component(ICAL.parse(readFileSync(owner.path('routines.ics'), 'utf8')));
  const starts = calendar
    .getAllSubcomponents('vevent')
    .map((event) => String(event.getFirstPropertyValue('dtstart')));
  expect([starts.length, starts[0]]).toEqual([90, '2027-03-03T02:30:00Z']);
  expect(readFileSync(owner.path('routines.json'), 'utf8')).not.toContain('back ups');

  const other = new Sandbox();
  onTestFinished(() => other.dispose());
  await other.startDaemon();
  await other.json('import', owner.path('routines.json'));
  await other.json('import', owner.path('routines.json'));
  expect((await other.json('list')).routines.map(({ enabled }) => enabled)).toEqual([false, false, false]);
  // With the folder's name left empty, it would have written to the root.
  const stopped = await other.routines('run', 'Nightly backup', '--wait');
  expect(stopped).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/BACKUP_DIR: was left out[^\n]*\n$/),
  });
  const filledIn =
    'mkdir Documents to; routines bots edit Shell --env BACKUP_DIR=to; routines run "Nightly backup" --wait; ls to';
  expect((await other.shell(filledIn)).stdout).toMatch(/\.tgz\n$/);
});

test('an imported line prints what it does under cron, whatever the bot’s shell and folder', async ({
  owner,
}) => {
  const { client, sandbox } = owner;
  writeFileSync(owner.path('rc'), 'FROM_RC=read\n');
  sandbox.install('env', 'exit 1');
  const runtime = { kind: 'shell', cwd: 'bin', env: { SHELL: '/bin/bash' } } as const;
  const { bot } = await client.call('bots.create', { name: 'Elsewhere', runtime });
  const text = CRON_LINES.map(([line, prints]) => (prints === undefined ? line : `@daily ${line}`)).join(
    '\n',
  );
  const { items, problems } = await client.call('transfer.import', { text, botId: bot.id });
  expect(problems).toEqual([]);
  const printed = await Promise.all(
    items.map(async ({ name }) => {
      await client.call('routines.runNow', { id: (await owner.routine(name)).id });
      const { message } = await client.call('messages.get', { id: (await owner.lastEnded(name)).messageId });
      return [message.status, message.output.replace(sandbox.root, '~')];
    }),
  );
  expect(printed).toEqual(
    CRON_LINES.flatMap(([, prints]) => (prints === undefined ? [] : [['done', prints]])),
  );
});
