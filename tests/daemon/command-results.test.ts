import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { eventually, test } from './harness.ts';
import type { Sandbox } from './sandbox.ts';

const NUMBERS = Array.from({ length: 200_000 }, (_, index) => `${index + 1}\n`).join('');
const UNTIL_GO = 'until [ -e go ]; do sleep 0.05; done';

const add = async (sandbox: Sandbox, name: string, script: string, ...options: string[]) =>
  (await sandbox.json('add', 'every 20 days', '--bot', 'Shell', '--name', name, ...options, '--', script))
    .routine;
const go = (sandbox: Sandbox) => writeFileSync(join(sandbox.root, 'go'), '');

test('no way of printing long output loses its middle', async ({ sandbox, daemon: _ }) => {
  await add(sandbox, 'Count', 'seq 200000');
  const waited = await sandbox.json('run', 'Count', '--wait');
  const outputs = [
    waited.message.output,
    (await sandbox.routines('run', 'Count', '--wait')).stdout,
    (await sandbox.routines('output', 'Count')).stdout,
    (await sandbox.routines('output', waited.message.id)).stdout,
    (await sandbox.json('output', 'Count')).message.output,
    (await sandbox.routines('bots', 'send', 'Shell', '--wait', '--', 'seq 200000')).stdout,
  ];
  expect(outputs.map((output) => output === NUMBERS)).toEqual(outputs.map(() => true));
});

test('a wait follows a line that is replaced, and output gives a running turn so far', async ({
  sandbox,
  daemon: _,
}) => {
  await add(
    sandbox,
    'Copy',
    String.raw`seq 200000; printf 'copying files'; ${UNTIL_GO}; printf '\rok\nend\n'`,
  );
  const waiting = sandbox.launch(['run', 'Copy', '--wait']);
  await waiting.prints('copying files');
  const soFar = await sandbox.routines('output', 'Copy');
  expect(soFar.stdout.replace(NUMBERS, '')).toBe('copying files\n');
  expect(soFar.stderr).toContain('so far');
  go(sandbox);
  expect((await waiting.ended).stdout.replace(NUMBERS, '')).toBe('copying files\rok\nend\n');
  expect((await sandbox.routines('output', 'Copy')).stdout.replace(NUMBERS, '')).toBe('ok\nend\n');
});

test('the size of the history is set and shown, and dropped output says so', async ({ sandbox, client }) => {
  await add(sandbox, 'Count', 'seq 200000');
  const { run, message } = await sandbox.json('run', 'Count', '--wait');
  await sandbox.routines('run', 'Count', '--wait');
  expect((await sandbox.routines('status')).stdout).toMatch(/History +\d\.?\d? MB of 2,048 MB/);
  expect((await sandbox.routines('settings', '--history-megabytes', '2 MB')).stdout).toMatch(/MB of 2 MB/);
  await eventually(async () =>
    expect((await client.call('messages.get', { id: message.id })).message.outputDropped).toBe(true),
  );
  expect(await sandbox.routines('output', run.id)).toMatchObject({
    code: 4,
    stdout: '',
    stderr: expect.stringContaining('dropped'),
  });
  expect((await sandbox.json('output', run.id)).message.outputDropped).toBe(true);
});

test("list, show and status give a routine's standing, and one that was switched off is plain Off", async ({
  sandbox,
  daemon: _,
}) => {
  await add(sandbox, 'Sync', 'exit 3');
  await add(sandbox, 'Spare', 'exit 4', '--off', '--turn-off-after', '1');
  for (const name of ['Sync', 'Sync', 'Spare']) await sandbox.routines('run', name, '--wait');
  const printed = async (...args: string[]) => (await sandbox.routines(...args)).stdout;
  expect(await printed('list')).toMatch(
    /NEEDS YOU\nSync .*Failed 2 times in a row\nSpare .* off +failed \(error\)\n/,
  );
  expect(await printed('show', 'Sync')).toMatch(/Standing +Failed 2 times in a row\n.*\nCause .*code 3/);
  expect(await printed('show', 'Spare')).toMatch(/Standing +Off\n/);
  expect(await printed('status')).toMatch(/Needs you +"Sync": Failed 2 times in a row\. .*code 3/);
  expect((await sandbox.json('status')).needsYou).toMatchObject([
    { name: 'Sync', standing: { is: 'failing' } },
  ]);
});

test('a gate that is to be tried again is told of by a wait and by output', async ({
  sandbox,
  daemon: _,
}) => {
  await add(
    sandbox,
    'Watch',
    'true',
    '--gate',
    'echo no route; exit 2',
    '--retries',
    '1',
    '--retry-delay',
    '1h',
  );
  const waiting = sandbox.launch(['run', 'Watch', '--wait']);
  await waiting.prints('Attempt 1 failed, and the next follows', 'stderr');
  expect(await sandbox.routines('output', 'Watch')).toMatchObject({
    stdout: 'no route\n',
    stderr: expect.stringMatching(/the run is waiting.*code 2/),
  });
  await sandbox.routines('cancel', 'Watch');
  expect((await waiting.ended).code).toBe(8);
});
