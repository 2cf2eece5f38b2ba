import { spawnSync } from 'node:child_process';

/** Asks `ps`, so that tests do not judge the product by its own reading of the process table. A zombie is dead. */
export function isAlive(pid: number): boolean {
  return /^\s*[^Z\s]/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout);
}

/** The pids that a script printed as `pid 123`. */
export function pidsIn(output: string): number[] {
  return Array.from(output.matchAll(/pid (\d+)\n/g), ([, pid]) => Number(pid));
}
