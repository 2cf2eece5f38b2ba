import { execFileSync, spawnSync } from 'node:child_process';
import {
  chmodSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { eventually, inSeconds, test } from '../daemon/harness.ts';
import { COMMAND } from '../daemon/sandbox.ts';
import { addShellRoutine } from '../daemon/shell-routine.ts';
import { processesOf, SIGN, signatures } from './witness.ts';

const canMount = spawnSync('unshare', ['--mount', 'mount', '-t', 'tmpfs', 'tmpfs', tmpdir()]).status === 0;

/** Root ignores file modes unless it gives up that power. */
function launchAsMortal(sandbox) {
  const mortal =
    process.getuid() === 0
      ? ['setpriv', '--bounding-set=-dac_override', '--inh-caps=-dac_override']
      : ['env'];
  return sandbox.spawn(mortal[0], [...mortal.slice(1), process.execPath, COMMAND, 'daemon']);
}

const statuses = async (client, { id }) =>
  (await client.call('routines.runs', { id })).runs.map((run) => run.reason ?? run.status);

/** A turn is running when the fault comes, and ends during it. */
async function livesThrough(sandbox, daemon, fault: () => void, repair: () => void) {
  const client = await sandbox.connect();
  const slow = await addShellRoutine(
    client,
    'slow',
    `${SIGN}; until [ -e "$HOME/go" ]; do sleep 0.05; done; echo result`,
  );
  const { run } = await client.call('routines.runNow', { id: slow.id });
  await eventually(() => expect(signatures(sandbox)).toEqual(['slow']));

  fault();
  await expect(addShellRoutine(client, 'refused')).rejects.toMatchObject({ code: 'storage' });
  await daemon.prints('Routines cannot save');
  writeFileSync(join(sandbox.root, 'go'), '');
  await eventually(() => expect(processesOf(sandbox)).toHaveLength(1));
  expect((await client.call('app.status', {})).storageFault).toContain(sandbox.home);

  repair();
  await addShellRoutine(client, 'after');
  await eventually(async () => expect(await statuses(client, slow)).toEqual(['done']));
  await daemon.stop('SIGKILL');
  const again = await sandbox.startDaemon();
  const later = await sandbox.connect();
  expect((await later.call('routines.list', {})).routines.map(({ name }) => name)).toEqual(['slow', 'after']);
  expect((await later.call('messages.get', { id: run.messageId })).message.output).toBe('result\n');
  expect(signatures(sandbox)).toEqual(['slow']);
  await again.stop();
}

describe.skipIf(process.platform !== 'linux')('the real daemon', () => {
  test.skipIf(!canMount)(
    'on a full disk loses nothing acknowledged, tells the owner, and carries on after',
    async ({ sandbox }) => {
      const filler = join(sandbox.home, 'filler');
      mkdirSync(sandbox.home);
      execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=4m', 'tmpfs', sandbox.home]);
      try {
        const fill = () => expect(() => writeFileSync(filler, Buffer.alloc(5 * 2 ** 20))).toThrow(/ENOSPC/);
        await livesThrough(sandbox, await sandbox.startDaemon(), fill, () => rmSync(filler));
      } finally {
        execFileSync('umount', ['--lazy', sandbox.home]);
      }
    },
  );

  test('does the same when its folder turns read-only', async ({ sandbox }) => {
    const daemon = launchAsMortal(sandbox);
    await daemon.prints('Routines is ready');
    await livesThrough(
      sandbox,
      daemon,
      () => chmodSync(sandbox.home, 0o500),
      () => chmodSync(sandbox.home, 0o700),
    );
  });

  test('refuses to start on a read-only folder, names the fix, and touches nothing', async ({
    sandbox,
    daemon,
    client,
  }) => {
    await addShellRoutine(client, 'kept');
    await daemon.stop();
    const before = readFileSync(join(sandbox.home, 'state.json'));
    chmodSync(sandbox.home, 0o500);
    const { code, stderr } = await launchAsMortal(sandbox).ended;
    chmodSync(sandbox.home, 0o700);
    expect([code === 0, stderr]).toEqual([false, expect.stringContaining('make the folder writable')]);
    expect(readFileSync(join(sandbox.home, 'state.json'))).toEqual(before);
  });

  const DAMAGE = {
    truncated: (path) => truncateSync(path, Math.floor(readFileSync(path).length / 3)),
    emptied: (path) => truncateSync(path),
    spoiled: (path) => writeFileSync(path, readFileSync(path).fill(0xa5, 20, 600)),
  };

  test.for(['state.json', 'history.db'].flatMap((file) => Object.keys(DAMAGE).map((how) => [file, how])))(
    'with %s %s after a kill mid-turn keeps it, tells the owner, runs nothing twice and leaves no process',
    async ([file, how], { sandbox, daemon, client }) => {
      const ended = await addShellRoutine(client, 'ended', SIGN);
      await client.call('schedule.create', {
        at: inSeconds(0),
        action: 'routines.runNow',
        params: { id: ended.id },
      });
      await eventually(async () => expect(await statuses(client, ended)).toEqual(['done']));
      // A clean stop moves the history from its write-ahead log into the file that is to be damaged.
      await daemon.stop();
      const second = await sandbox.startDaemon();
      const hung = await addShellRoutine(await sandbox.connect(), 'hung', `${SIGN}; sleep 600`);
      await sandbox.routines('run', hung.id);
      await eventually(() => expect(signatures(sandbox)).toEqual(['ended', 'hung']));
      await second.stop('SIGKILL');

      DAMAGE[how](join(sandbox.home, file));
      const damaged = readFileSync(join(sandbox.home, file));
      const third = await sandbox.startDaemon();
      const after = await sandbox.connect();
      expect([await statuses(after, hung), (await statuses(after, ended)).length < 2]).toEqual([
        ['app_stopped'],
        true,
      ]);
      const { summary } = await eventually(
        async () => (await after.call('notices.list', {})).notices.at(-1) ?? expect.fail(),
      );
      await third.prints(summary);
      const kept = readdirSync(sandbox.home).filter((name) => /\.damaged-\w+$/.test(name));
      if (damaged.length > 0)
        expect(kept.map((name) => readFileSync(join(sandbox.home, name)))).toEqual([damaged]);
      await third.stop();
      expect([signatures(sandbox), processesOf(sandbox)]).toEqual([['ended', 'hung'], []]);
    },
  );
});
