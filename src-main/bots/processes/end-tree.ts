import { setTimeout as delay } from 'node:timers/promises';
import type { ProcessTree } from './process-root.ts';
import type { ProcessInfo } from './process-table.ts';
import { birthTime, systemTable } from './system-table.ts';
import { treeMembers, type KnownRoot } from './tree-members.ts';
import { within } from './within.ts';

/** How long a process has to clean up after SIGTERM. */
const GRACE_MS = 2000;
/** Each round catches what was forked during the last. What outlasts them all is stuck, or another user's. */
const KILL_ROUNDS = 10;
const FIRST_POLL_MS = 5;
const LONGEST_POLL_MS = 100;
/** Even reading about a process can hang, when it waits on a dead network disk. */
const GIVE_UP_MS = 15_000;

function knownRoot({ root }: ProcessTree, pidOwnedForMs: number): KnownRoot | undefined {
  const bornAt = root && birthTime(root);
  if (!root || bornAt === undefined) return undefined;
  return {
    pid: root.pid,
    bornFrom: bornAt - systemTable.toleranceMs,
    bornTo: bornAt + systemTable.toleranceMs,
    pidOwnedUntil: bornAt + pidOwnedForMs,
  };
}

async function stopMembers(tree: ProcessTree, pidOwnedForMs: number): Promise<void> {
  const root = knownRoot(tree, pidOwnedForMs);
  let members: ProcessInfo[] = [];
  let pollMs = FIRST_POLL_MS;

  const anyLeft = async (): Promise<boolean> => {
    const processes = await systemTable.list(tree.mark, root?.bornFrom ?? 0);
    members = treeMembers(processes, { root, earlier: members, self: process.pid });
    return members.length > 0;
  };
  const pause = async (): Promise<void> => {
    await delay(pollMs);
    pollMs = Math.min(pollMs * 2, LONGEST_POLL_MS);
  };
  const pids = (): number[] => members.map(({ pid }) => pid);

  if (!(await anyLeft())) return;
  // Only once, since what appears from here on may be a script's own cleaning up.
  await systemTable.stop(pids(), 'SIGTERM');
  const graceEnds = performance.now() + GRACE_MS;
  while (performance.now() < graceEnds) {
    await pause();
    if (!(await anyLeft())) return;
  }
  for (let round = 0; round < KILL_ROUNDS; round++) {
    await systemTable.stop(pids(), 'SIGKILL');
    await pause();
    if (!(await anyLeft())) return;
  }
}

async function end(tree: ProcessTree, pidOwnedForMs: number): Promise<void> {
  // With no list of processes there is nothing that can safely be signalled.
  await within(GIVE_UP_MS, stopMembers(tree, pidOwnedForMs)).catch(() => {});
}

/** Ends a tree that nobody has watched, such as one left by a crash. Never rejects. */
export function endProcessTree(tree: ProcessTree): Promise<void> {
  return end(tree, systemTable.pidReuseMs);
}

/** Ends a tree whose root lives or has only just exited, so that its pid can be nobody else's. Never rejects. */
export function endWatchedTree(tree: ProcessTree): Promise<void> {
  return end(tree, Infinity);
}
