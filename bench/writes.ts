import { DAY } from '../src-main/host/durations.ts';
import type { Routine } from '../src-shared/routine.ts';
import { type PastRun, storePastRuns } from '../scripts/sample/past-runs.ts';
import { Daemon, kernelCount } from './daemon.ts';
import { report, rounded, type Row, timedRow } from './measure.ts';

const [FEW, MANY] = [30, 10_000];
const PAST_DAYS = 10;
const ROUNDS = 8;
/** Far enough apart that no two runs share a commit. */
const APART_MS = 100;
const MOST_KB = 150;
const MOST_TIMES = 1.2;

interface Subject {
  daemon: Daemon;
  routines: Routine[];
  bytes: number;
  times: number[];
}

function* pastDays(routines: Routine[]): Generator<PastRun> {
  const first = Date.now() - (PAST_DAYS + 1) * DAY;
  for (let day = 0; day < PAST_DAYS; day++)
    for (const [index, routine] of routines.entries())
      yield { routine, at: first + day * DAY + index, output: '' };
}

async function subject(daemon: Daemon, count: number): Promise<Subject> {
  const routines = await daemon.addRoutines(count);
  storePastRuns(daemon.sandbox.home, pastDays(routines));
  return { daemon: await daemon.start(), routines, bytes: 0, times: [] };
}

/** Thirty runs, of routines that lie far apart in every table. Among many, no routine runs twice. */
async function measureRound(
  { daemon, routines }: Subject,
  round: number,
): Promise<Pick<Subject, 'bytes' | 'times'>> {
  const stride = Math.floor(routines.length / FEW);
  const chosen = routines.filter((_, index) => index % stride === (round * 37) % stride).slice(0, FEW);
  await daemon.makeDue(chosen, APART_MS);
  daemon.checkpoint();
  const written = (): number => kernelCount(daemon.pid, 'io', 'write_bytes');
  const before = written();
  const ended = await daemon.runsEnded(FEW);
  if (written() === before) throw new Error('Nothing reached a disk. Set TMPDIR to a folder that is on one.');
  return {
    bytes: written() - before + daemon.checkpoint(),
    times: ended.map(({ run, heardAt }) => heardAt - Date.parse(run.scheduledFor)),
  };
}

async function writeRows(): Promise<Row[]> {
  await using small = await new Daemon().start();
  await using large = await new Daemon().start();
  const [few, many] = [await subject(small, FEW), await subject(large, MANY)];
  for (let round = 0; round <= ROUNDS; round++) {
    for (const each of [few, many]) {
      const { bytes, times } = await measureRound(each, round);
      // The first reads the login shell's environment, and compiles the code.
      if (round === 0) continue;
      each.bytes += bytes;
      each.times.push(...times);
    }
  }
  const kB = ({ bytes, times }: Subject): number => bytes / times.length / 1000;
  const ratio = kB(many) / kB(few);
  return [
    {
      name: 'Written by a silent scheduled shell run among 10,000 routines, with log and checkpoints',
      figure: `${rounded(kB(many))} kB, ${ratio.toFixed(2)}x`,
      baseline: `among ${FEW}: ${rounded(kB(few))} kB`,
      target: `${MOST_KB} kB, and ${MOST_TIMES}x`,
      met: Math.max(kB(many), kB(few)) <= MOST_KB && ratio <= MOST_TIMES,
    },
    timedRow({
      name: 'That run, from its due time until its end is heard',
      baselineName: `among ${FEW}`,
      ours: many.times,
      baseline: few.times,
      target: { times: MOST_TIMES },
    }),
  ];
}

if (import.meta.main) report(await writeRows());
