import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { Sandbox } from '../tests/daemon/sandbox.ts';

/** Times in milliseconds. */
export interface Samples {
  ours: number[];
  baseline: number[];
}

/** One line of the report. */
export interface Row {
  name: string;
  figure: string;
  baseline: string;
  target: string;
  met: boolean;
}

export interface Timing extends Samples {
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

/** What is still in use after a full collection, buffers included. */
export function heapMiB(): number {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc') as () => void;
  // The second frees what the first one's finalizers let go.
  collect();
  collect();
  const { heapUsed, external } = process.memoryUsage();
  return (heapUsed + external) / 2 ** 20;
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

export function quantile(samples: number[], share: number): number {
  return samples.toSorted((a, b) => a - b)[Math.round((samples.length - 1) * share)] ?? Number.NaN;
}

export function rounded(value: number): string {
  return Number(value.toPrecision(3)).toLocaleString('en', { maximumFractionDigits: 6 });
}

function summary(samples: number[]): string {
  const [low, median, high] = [0.1, 0.5, 0.9].map((share) => rounded(quantile(samples, share)));
  return `${median} ms (${low} to ${high})`;
}

/** Judges by the medians, and shows the 10th to the 90th percentile too. */
export function timedRow({ name, ours, baselineName, baseline, target }: Timing): Row {
  const ratio = quantile(ours, 0.5) / quantile(baseline, 0.5);
  return {
    name,
    figure: `${summary(ours)}, ${ratio.toFixed(2)}x`,
    baseline: `${baselineName}: ${summary(baseline)}`,
    target: 'ms' in target ? `${target.ms} ms` : `${target.times}x`,
    met: 'ms' in target ? quantile(ours, 0.5) <= target.ms : ratio <= target.times,
  };
}

/** Prints the rows, and fails the process when one misses its target. */
export function report(rows: Row[]): void {
  for (const { name, figure, baseline, target, met } of rows) {
    console.log(`${met ? 'met   ' : 'MISSED'} ${name}`);
    console.log(`         ours      ${figure}\n         baseline  ${baseline}\n         target    ${target}`);
    if (!met) process.exitCode = 1;
  }
}
