import { readdirSync, readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { setImmediate as breathe, setTimeout as delay } from 'node:timers/promises';
import {
  MARK_VARIABLE,
  PID_CYCLE_MS,
  signalEach,
  type ProcessInfo,
  type ProcessTable,
} from './process-table.ts';

/** /proc counts in hundredths of a second, whatever the kernel's own tick. */
const TICK_MS = 10;
/** A read of `stat` takes microseconds, far less than a trip to the thread pool, so they are done in batches. */
const READS_PER_BATCH = 100;
/** A process can fork and exit between being listed and being read, so the listing is repeated for newcomers. */
const MAX_LISTINGS = 5;
/** In the middle of an exec a process shows no environment. */
const EXEC_WAITS_MS = [5, 25, 100];

type Stat = Omit<ProcessInfo, 'marked'> & { alive: boolean };

function readStat(pid: number): Stat {
  const line = readFileSync(`/proc/${pid}/stat`, 'utf8');
  // The name before these fields may itself hold spaces and brackets.
  const fields = line.slice(line.lastIndexOf(')') + 2).split(' ');
  const [state, parent, group, session] = fields;
  return {
    pid,
    parent: Number(parent),
    leaders: [Number(group), Number(session)],
    bornAt: Number(fields[19]) * TICK_MS,
    // A process whose first thread has ended shows as a zombie while its other threads work on.
    alive: state !== 'Z' || Number(fields[17]) > 1,
  };
}

async function readStats(): Promise<Stat[]> {
  const seen = new Set<string>();
  const stats: Stat[] = [];
  for (let listing = 0; listing < MAX_LISTINGS; listing++) {
    const newcomers = readdirSync('/proc').filter((name) => /^\d/.test(name) && !seen.has(name));
    if (newcomers.length === 0) break;
    for (const name of newcomers) {
      if (seen.add(name).size % READS_PER_BATCH === 0) await breathe();
      try {
        stats.push(readStat(Number(name)));
      } catch {
        // It ended after it was listed.
      }
    }
  }
  return stats.filter((stat) => stat.alive);
}

async function isMarked({ pid, leaders }: Stat, mark: string): Promise<boolean> {
  // Kernel threads are in no session, and never have an environment to wait for.
  if (leaders.includes(0)) return false;
  const read = (): Promise<string> => readFile(`/proc/${pid}/environ`, 'utf8');
  try {
    let environment = await read();
    for (const wait of EXEC_WAITS_MS) environment ||= await delay(wait).then(read);
    return environment.split('\0').includes(`${MARK_VARIABLE}=${mark}`);
  } catch {
    // It has ended, or is another user's.
    return false;
  }
}

export const linuxTable: ProcessTable = {
  epoch: () => readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim(),
  bornAt: (pid) => readStat(pid).bornAt,
  toleranceMs: 0,
  pidReuseMs: PID_CYCLE_MS,
  async list(mark, since) {
    const stats = await readStats();
    return Promise.all(
      stats.map(async (stat) => ({ ...stat, marked: stat.bornAt >= since && (await isMarked(stat, mark)) })),
    );
  },
  stop: signalEach,
};
