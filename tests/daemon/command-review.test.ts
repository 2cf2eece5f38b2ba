import { expect } from 'vitest';
import type { Client } from '../../src-main/api/socket/client.ts';
import { test } from './harness.ts';
import { lines, refused, said } from './outcomes.ts';
import { repository } from './repository.ts';
import { COMMAND, type Sandbox } from './sandbox.ts';
import { shellRoutine } from './shell-routine.ts';

/** A script that works in its own copy of a repository. */
async function addJob(sandbox: Sandbox, client: Client, prompt: string, fields: object = {}) {
  const site = repository(sandbox, 'site');
  const draft = { ...(await shellRoutine(client, 'Job', prompt)), folders: [site.path], ...fields };
  const { routine } = await client.call('routines.create', { ...draft, workspace: 'worktree' });
  return { site, routine, run: async (): Promise<string> => (await sandbox.json('run', 'job', '-w')).run.id };
}

test('changes are listed, discarded, brought back and accepted, and a clash changes nothing', async ({
  sandbox,
  client,
}) => {
  const { site } = await addJob(sandbox, client, 'echo two > a.txt; echo new > b.txt', { check: 'true' });
  expect(await sandbox.routines('accept', 'job')).toMatchObject(refused(4, 'no changes to review'));
  const watcher = sandbox.launch(['watch']);
  await watcher.prints('Watching', 'stderr');
  const { stderr } = await sandbox.routines('run', 'job', '--wait');
  expect(stderr).toMatch(/Check +passed: true\nChanges +2 files \(\+2 -1\) to review\n/);
  const id = /routines diff (run_\w+)/.exec(stderr)![1]!;
  await watcher.prints('[Check passed. 2 files (+2 -1) to review.]');
  expect(lines((await sandbox.routines('changes')).stdout)[1]).toMatch(
    new RegExp(`Job +${site.path} +2 files \\(\\+2 -1\\) +passed +${id}$`),
  );
  expect((await sandbox.routines('changes', id)).stdout).toMatch(/\+1 -1 +a\.txt\n\+1 -0 +b\.txt\n$/);
  for (const command of [['status'], ['show', 'job']])
    expect((await sandbox.routines(...command)).stdout).toMatch(/To review +1 run\./);

  const undo = /To undo: (.*)/.exec((await sandbox.routines('discard', 'job')).stdout)![1]!;
  expect(await sandbox.routines('changes', 'job')).toMatchObject(said('Nothing to review'));
  expect(await sandbox.routines('changes', '--discarded')).toMatchObject(said(id));
  expect(await sandbox.shell(undo)).toMatchObject(said('Brought back'));

  site.write('a.txt', 'mine\n');
  expect(await sandbox.routines('accept', 'job')).toMatchObject(refused(5, 'a.txt'));
  site.write('a.txt', 'one\n');
  expect(await sandbox.routines('accept', 'job')).toMatchObject(said('uncommitted'));
  expect([site.read('a.txt'), site.read('b.txt'), site.branches()]).toEqual(['two\n', 'new\n', ['main']]);
  expect(await sandbox.routines('runs')).toMatchObject(said('2 files (+2 -1) accepted.'));
});

test('a name with several open changes lists them, and each is then taken by its id', async ({
  sandbox,
  client,
}) => {
  const { site, run } = await addJob(sandbox, client, 'echo two > a.txt');
  const ids = [await run(), await run()] as const;
  for (const command of [['diff'], ['accept'], ['discard'], ['reply', 'More']]) {
    const { code, stdout, stderr } = await sandbox.routines(command[0]!, 'job', ...command.slice(1));
    expect([code, stdout, stderr.match(/run_\w+/g)]).toEqual([2, '', ids.toReversed()]);
  }
  const at = '2099-01-01T00:00';
  await client.call('schedule.create', {
    at,
    action: 'changes.accept',
    params: { runId: ids[0], as: 'branch' },
  });
  expect(await sandbox.routines('actions')).toMatchObject(
    said('Accept the changes of a run of “Job” as a branch'),
  );

  expect(await sandbox.routines('accept', ids[0], '--branch', 'kept')).toMatchObject(said('the branch kept'));
  const { changes } = (await sandbox.json('accept', 'job', '--as', 'branch')).run;
  expect([site.read('a.txt'), site.branches()]).toEqual(['one\n', ['kept', 'main', changes.branch]]);
});

test('a patch is exact in a pipe, and on a terminal shows its control codes without obeying them', async ({
  sandbox,
  client,
}) => {
  const script = String.raw`printf 'a\033]0;hidden\007\r\n\342\200\256b' > a.txt`;
  const { site, run } = await addJob(sandbox, client, script);
  await run();
  expect(await sandbox.shell('set -o pipefail; routines diff job | git -C site apply')).toMatchObject({
    code: 0,
  });
  expect(site.read('a.txt')).toBe('a\u001B]0;hidden\u0007\r\n\u202Eb');
  const { stdout } = await sandbox.spawn('script', ['-qec', '"$NODE" "$COMMAND" diff job', '/dev/null'], {
    NODE: process.execPath,
    COMMAND,
    NO_COLOR: '1',
  }).ended;
  expect(stdout).toContain('+a<U+001B>]0;hidden<U+0007><U+000D>\r\n+<U+202E>b');
  expect(stdout.replaceAll('\r\n', '')).not.toMatch(/[\p{Cc}\u202E]/u);
});

test('a patch that could not hold a file as it is does not pass for the whole', async ({
  sandbox,
  client,
}) => {
  const { run } = await addJob(sandbox, client, String.raw`printf 'caf\351\n' > a.txt`);
  await run();
  expect(await sandbox.routines('diff', 'job')).toMatchObject(refused(1, 'not UTF-8'));
});

test('a failed check is told with what it printed, and again when its changes are accepted', async ({
  sandbox,
  client,
}) => {
  await addJob(sandbox, client, 'echo two > a.txt; echo Edited', { check: 'echo 3 warnings; exit 1' });
  for (const [code, ...command] of [
    [1, 'run', 'job', '-w'],
    [0, 'output', 'job'],
  ] as const)
    expect(await sandbox.routines(...command)).toMatchObject({
      code,
      stdout: 'Edited\n',
      stderr: expect.stringMatching(/failed \(check\)[^]*The check printed:\n {2}> 3 warnings\n/),
    });
  expect(await sandbox.routines('reply', 'job', 'Mend it')).toMatchObject(refused(5, 'No agent'));
  expect(await sandbox.routines('accept', 'job')).toMatchObject(said('Their check had failed.'));
});
