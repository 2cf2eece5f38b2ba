import { availableParallelism, cpus, loadavg } from 'node:os';
import { table } from '../src-main/cli/terminal/table.ts';
import { Sandbox } from '../tests/daemon/sandbox.ts';

/** Times in milliseconds. */
export interface Samples {
  ours: number[];
  baseline: number[];
}

export interface Row extends Samples {
  name: string;
  baselineName: string;
  /** The most that the median may be, in milliseconds or as a multiple of the baseline's. */
  target: { ms: number } | { times: number };
}

export async function time(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Times the two by turns, so that other load on the machine falls on both alike. */
export async function byTurns(
  rounds: number,
  ours: () => unknown,
  baseline: () => unknown,
): Promise<Samples> {
  const samples: Samples = { ours: [], baseline: [] };
  for (let round = 0; round < rounds; round += 1) {
    samples.ours.push(await time(ours));
    samples.baseline.push(await time(baseline));
  }
  return samples;
}

/** Gives `work` a running daemon with an empty data folder. */
export async function withDaemon<Result>(work: (sandbox: Sandbox) => Promise<Result>): Promise<Result> {
  const sandbox = new Sandbox();
  try {
    await sandbox.startDaemon();
    return await work(sandbox);
  } finally {
    await sandbox.dispose();
  }
}

function quantile(samples: number[], share: number): number {
  return samples.toSorted((a, b) => a - b)[Math.round((samples.length - 1) * share)] ?? Number.NaN;
}

function summary(samples: number[]): string {
  const [low, median, high] = [0.1, 0.5, 0.9].map((share) => Number(quantile(samples, share).toPrecision(3)));
  return `${median} (${low} to ${high})`;
}

/** Prints the rows, and fails the process when one misses its target. */
export async function report(rows: Row[]): Promise<void> {
  const lines = rows.map(({ name, ours, baselineName, baseline, target }) => {
    const ratio = quantile(ours, 0.5) / quantile(baseline, 0.5);
    const met = 'ms' in target ? quantile(ours, 0.5) <= target.ms : ratio <= target.times;
    if (!met) process.exitCode = 1;
    const goal = 'ms' in target ? `${target.ms} ms` : `${target.times}x`;
    return [
      name,
      summary(ours),
      baselineName,
      summary(baseline),
      `${ratio.toFixed(2)}x`,
      `${goal}: ${met ? 'met' : 'MISSED'}`,
    ];
  });
  console.log(await table(['WHAT', 'MS', 'BASELINE', 'MS', 'RATIO', 'TARGET'], lines));
  console.log(
    `Medians (10th to 90th percentile). Node ${process.versions.node}, ${availableParallelism()} cores of ` +
      `${cpus()[0]?.model}, load average ${loadavg()[0]?.toFixed(1)}.`,
  );
}
