import { randomUUID } from 'node:crypto';
import { tmpdir } from 'node:os';
import { describe, expect, onTestFinished, test } from 'vitest';
import { isAlive, pidsIn } from '../../../tests/support/live-processes.ts';
import { endProcessTree } from './end-tree.ts';
import { startTree } from './start-tree.ts';

/** Starts a script that prints one pid. */
async function start(script: string) {
  const mark = randomUUID();
  const launch = { command: '/bin/sh', args: ['-c', script], cwd: tmpdir(), env: process.env, mark };
  const tree = await startTree(launch, ['ignore', 'pipe', 'ignore']);
  onTestFinished(async () => void (await tree.end()));
  let output = '';
  tree.child.stdout!.on('data', (bytes) => (output += bytes));
  await expect.poll(() => pidsIn(output)).toHaveLength(1);
  return { mark, root: tree.root, exited: tree.exited, child: pidsIn(output)[0]! };
}

const UNMARKED = `env -i /bin/sh -c 'echo "pid $$"; exec sleep 600'`;

describe.skipIf(process.platform === 'win32')('a tree left by a crash', () => {
  test('is ended by its mark when its root was never stored', async () => {
    const { mark, root, child } = await start(`${UNMARKED} & wait`);
    await endProcessTree({ mark });
    expect([root.pid, child].map(isAlive)).toEqual([false, false]);
  });

  test('is ended by its root when no process has the mark', async () => {
    const { mark, root, child } = await start(`exec ${UNMARKED}`);
    await endProcessTree({ mark, root });
    expect(isAlive(child)).toBe(false);
  });

  test('is ended when all that is left is an unmarked orphan', async () => {
    const { mark, root, child, exited } = await start(`${UNMARKED} &`);
    await exited;
    await endProcessTree({ mark, root });
    expect(isAlive(child)).toBe(false);
  });

  test("never takes with it a stranger that has the root's pid", async () => {
    const stranger = await start('sleep 600 & echo "pid $!"; wait');
    const [epoch, bornAt] = stranger.root.birth.split('@');
    for (const birth of [`${epoch}@${Number(bornAt) - 5000}`, `another-boot@${bornAt}`, `${epoch}@`, '']) {
      await endProcessTree({ mark: randomUUID(), root: { pid: stranger.root.pid, birth } });
    }
    expect([stranger.root.pid, stranger.child].map(isAlive)).toEqual([true, true]);
  });
});
