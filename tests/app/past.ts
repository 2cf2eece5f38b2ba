import { storePastRuns } from '../../scripts/sample/past-runs.ts';
import type { Routine } from '../../src-shared/routine.ts';

/** A run's own fields, how long it took, and what its bot wrote. */
export type PastRun = Record<string, unknown> & { seconds?: number; output?: string };

/** Stores runs, given newest first. The newest was `gapMinutes` ago. */
export function addPast(dataFolder: string, routine: Routine, gapMinutes: number, past: PastRun[]) {
  const thisMinute = Math.floor(Date.now() / 60_000);
  const runs = past.map((run, index) => ({
    ...run,
    routine,
    at: (thisMinute - (index + 1) * gapMinutes) * 60_000,
  }));
  storePastRuns(dataFolder, runs);
}
