import { mkdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import type { Client } from '../../src-main/api/socket/client.ts';
import { workplaceDefaults } from '../../src-shared/routine-defaults.ts';
import { startListener } from '../jobs/listener.ts';
import { scriptedAgent } from '../support/scripted-agent.ts';
import { eventually, test } from './harness.ts';
import { lines, refused, said } from './outcomes.ts';
import { repository } from './repository.ts';
import type { Sandbox } from './sandbox.ts';
import { shellRoutine } from './shell-routine.ts';

function foldersIn(sandbox: Sandbox, ...names: string[]): string[] {
  const folders = names.map((name) => join(realpathSync(sandbox.root), name));
  for (const folder of folders) mkdirSync(folder, { recursive: true });
  return folders;
}

async function addInFolders(client: Client, prompt: string, folders: string[]) {
  const draft = await shellRoutine(client, 'Job', prompt);
  return (await client.call('routines.create', { ...draft, folders })).routine;
}

test('each field of a workplace is set, shown and cleared', async ({ sandbox, client }) => {
  await client.call('bots.create', { name: 'Ada', runtime: scriptedAgent() });
  const [api, web] = [repository(sandbox, 'code/api').path, ...foldersIn(sandbox, 'code/web')];
  const added = await sandbox.shell(`routines add 'daily at 9' -b ada -n Job --folder code/* --model deep \
    --context Fresh --base main --setup 'npm ci' --check 'npm test' --check-retries 2 --max-open-changes 5 \
    --allow 'run: npm *' --allow 'Edit:src/**' -- Mend it`);
  expect(added).toMatchObject(said(`its own copy of each of ${api}, ${web}, from main`));
  const { stdout } = await sandbox.routines('show', 'job');
  expect(stdout).toMatch(
    /Folders +\S+api\n +\S+web\n.*worktree, from main\n.* 5\nModel +deep\nContext +fresh\nSetup +npm ci\n.*npm test, with 2 turns.*\nAllowed +run: npm \*\n +edit: src\/\*\*\n[^]*\n\nMend it\n$/,
  );
  const dropped = await sandbox.json(
    'edit',
    'job',
    '--drop-folder',
    '~/code/api/',
    '--drop-allow',
    'run:npm *',
  );
  expect(dropped.routine).toMatchObject({ folders: [web], allow: ['edit: src/**'], check: 'npm test' });
  const clear = ['folder', 'model', 'base', 'setup', 'check', 'check-retries', 'allow'].map(
    (name) => `--no-${name}`,
  );
  const cleared = await sandbox.json('edit', 'job', ...clear, '--workspace', 'folder', '--context', 'shared');
  expect(cleared.routine).toMatchObject({ ...workplaceDefaults(), checkRetries: 0, maxOpenChanges: 5 });

  for (const [args, why] of [
    [['--folder', 'code/api', 'Other', 'words'], 'no folder "Other"'],
    [['--folder', ''], 'no folder ""'],
    [['--drop-folder', 'code/api'], 'It lists: none'],
    [['--allow', 'npm test'], 'run: npm test *'],
  ] as const)
    expect(await sandbox.routines('edit', 'job', ...args)).toMatchObject(refused(2, why));
});

test("an edit of one thing about a bot's sandbox keeps the rest", async ({ sandbox, daemon: _ }) => {
  const edit = async (...args: string[]) =>
    (await sandbox.json('bots', 'edit', 'ada', ...args)).bot.runtime.sandbox;
  const [out] = foldersIn(sandbox, 'out');
  await sandbox.json(
    'bots',
    'add',
    'Ada',
    '--command',
    'agent',
    '--allow-host',
    'a.test',
    '--allow-write',
    'out',
  );
  const lists = { allowHosts: ['a.test', 'b.test'], allowRead: ['~/.aws'], allowWrite: [out] };
  expect(await edit('--allow-host', 'https://B.test/', '--allow-read', '~/.aws')).toEqual(lists);
  expect(await edit('--model', 'deep')).toEqual(lists);
  expect((await sandbox.routines('bots', 'show', 'ada')).stdout).toMatch(
    /Sandbox +on\nMay reach +a.test\n +b.test\nMay read +~\/.aws\nMay write +\S+out\n/,
  );
  expect(await edit('--sandbox', '--drop-allow-host', 'A.test', '--no-allow-read')).toEqual({
    allowHosts: ['b.test'],
    allowWrite: [out],
  });
  expect(await sandbox.routines('bots', 'edit', 'ada', '--allow-write', '')).toMatchObject(
    refused(2, 'Name a folder'),
  );
  expect(await edit('--no-sandbox')).toBe(false);
  expect(await edit('--no-model')).toBe(false);
  expect(await sandbox.routines('bots', 'edit', 'ada', '--allow-host', 'a.test')).toMatchObject(
    refused(2, 'give --sandbox'),
  );
  expect(await edit('--sandbox')).toBeUndefined();
  expect(await sandbox.routines('bots', 'edit', 'shell', '--sandbox')).toMatchObject(
    refused(2, 'for an agent'),
  );
});

test('what the sandbox blocked is told with the command that allows it', async ({ sandbox, client }) => {
  const { origin, received } = await startListener();
  const runtime = { ...scriptedAgent(), sandbox: {} };
  const { bot } = await client.call('bots.create', { name: "Ada's", runtime });
  const draft = await shellRoutine(client, 'Job', `/sh curl -s ${origin}`);
  await client.call('routines.create', { ...draft, botId: bot.id });
  const blocked = `the host ${new URL(origin).host}`;
  for (const command of [
    ['run', 'job', '-w'],
    ['output', 'job'],
  ])
    expect((await sandbox.routines(...command)).stderr).toContain(blocked);
  expect(await sandbox.routines('runs')).toMatchObject(said(`Blocked: ${blocked}`));
  expect(received).toEqual([]);
  const [, allow] = /To allow it +(.*)/.exec((await sandbox.routines('show', 'job')).stdout)!;
  expect(await sandbox.shell(`${allow} && routines run job -w`)).toMatchObject({ code: 0 });
  expect(received).toHaveLength(1);
});

test('a run in several folders is waited for in all, and exits with the worst', async ({
  sandbox,
  client,
}) => {
  const folders = foldersIn(sandbox, 'a', 'b', 'c');
  await addInFolders(client, 'echo "${PWD##*/}"; test "${PWD##*/}" != b', folders);
  const ended = await sandbox.routines('run', 'job', '--wait');
  expect(ended).toMatchObject({ ...refused(1, `"Job" in ${folders[1]} failed`), stdout: 'a\nb\nc\n' });
  const { run, runs, messages } = JSON.parse((await sandbox.routines('run', 'job', '-w', '--json')).stdout);
  expect([run.folder, runs.map(({ status }) => status), messages.map(({ output }) => output)]).toEqual([
    folders[1],
    ['done', 'failed', 'done'],
    ['a\n', 'b\n', 'c\n'],
  ]);
  expect(await sandbox.routines('run', 'job', '-w', '--folder', 'c')).toMatchObject({
    code: 0,
    stdout: 'c\n',
  });
  expect(await sandbox.routines('run', 'job', '--folder', '.')).toMatchObject(refused(2, 'not one of'));
  expect(await sandbox.routines('output', 'job', '--folder', '~/a')).toMatchObject({ stdout: 'a\n' });
  expect(lines((await sandbox.routines('runs', '-n', '1')).stdout)[1]).toContain(`${folders[2]}  manual`);
  expect((await sandbox.routines('show', 'job')).stdout).toMatch(/last run in \S+\/b:\nResult .*failed/);
});

test('cancel ends the open run in every folder of a routine, or in one', async ({ sandbox, client }) => {
  const { id } = await addInFolders(client, 'sleep 600', foldersIn(sandbox, 'a', 'b', 'c'));
  const statuses = (...wanted: string[]) =>
    eventually(async () =>
      expect((await client.call('routines.runs', { id })).runs.map(({ status }) => status)).toEqual(wanted),
    );
  const waiter = sandbox.launch(['run', 'job', '--wait']);
  await waiter.prints('In ', 'stderr');
  await sandbox.json('cancel', 'job', '--folder', 'b');
  await eventually(async () => expect((await client.call('app.status', {})).openRuns).toBe(2));
  expect((await sandbox.json('cancel', 'job')).runs).toHaveLength(2);
  await statuses('cancelled', 'cancelled', 'cancelled');
  expect((await waiter.ended).code).toBe(8);
});

test('the most agents at once is a setting', async ({ sandbox, daemon: _ }) => {
  expect((await sandbox.routines('settings', '--max-agents-at-once', '5')).stdout).toMatch(
    /at once +at most 5/,
  );
});
