import { execFileSync } from 'node:child_process';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { heapMiB, quantile, report, rounded, type Row, time } from './measure.ts';
import { Rig } from './rig.ts';

const SIZES = [1000, 3000, 10_000];
const STARTS = 5;
const COMMITS = 30;

const MEASURES = [
  { key: 'start', name: 'Start-up of the core', unit: 'ms' },
  { key: 'heap', name: 'Heap that the core adds', unit: 'MiB' },
  { key: 'commit', name: 'One edit, which rewrites state.json', unit: 'ms' },
] as const;

type Figures = Record<(typeof MEASURES)[number]['key'], number>;

/** Runs in a process of its own, so that each start is a cold one. */
async function measure(home: string): Promise<Figures> {
  const rig = new Rig(home);
  const before = heapMiB();
  const start = await time(() => rig.start());
  const id = (await rig.call('routines.list', {})).routines[0]?.id ?? '';
  const commits: number[] = [];
  for (let round = 0; round < COMMITS; round++) {
    commits.push(await time(() => rig.call('routines.update', { id, name: `Backup ${round}` })));
    await nextTurn();
  }
  const heap = heapMiB() - before;
  await rig.stop();
  return { start, heap, commit: quantile(commits, 0.5) };
}

async function startsWith(size: number): Promise<Figures[]> {
  await using rig = await new Rig().start();
  await rig.addRoutines(size, (index) => ({
    kind: 'cron',
    expression: `${index % 60} ${index % 24} 29 2 *`,
  }));
  await rig.stop();
  const args = [import.meta.filename, rig.home];
  return Array.from(
    { length: STARTS },
    () => JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8' })) as Figures,
  );
}

async function scaleRows(): Promise<Row[]> {
  const bySize: Figures[][] = [];
  for (const size of SIZES) bySize.push(await startsWith(size));
  return MEASURES.map(({ key, name, unit }) => {
    const medians = bySize.map((starts) =>
      quantile(
        starts.map((figures) => figures[key]),
        0.5,
      ),
    );
    const [least, ...more] = medians.map(
      (median, index) => `${rounded(median)} ${unit} with ${rounded(SIZES[index] ?? NaN)}`,
    );
    const growth = (medians.at(-1) ?? NaN) / (medians[0] ?? NaN);
    return {
      name: `${name}, from 1,000 to 10,000 routines`,
      figure: `${more.join(', ')}: ${growth.toFixed(1)}x`,
      baseline: least ?? '',
      target: 'at most 10x',
      met: growth <= 10,
    };
  });
}

if (import.meta.main) {
  const [home] = process.argv.slice(2);
  if (home) console.log(JSON.stringify(await measure(home)));
  else report(await scaleRows());
}
