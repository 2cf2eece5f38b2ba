import type { Run } from '../../../src-shared/run.ts';

/** The runs of one row, newest first. */
export type Fold = [Run, ...Run[]];

function isUneventful(run: Run): boolean {
  return run.status === 'skipped' ? run.reason === 'gate' : run.status === 'done' && run.quiet === true;
}

/** Joins each routine's consecutive quiet or gated runs, whatever other routines did between them. */
export function foldRuns(runs: Run[], maxRows = Infinity): Fold[] {
  const folds: Fold[] = [];
  const growing = new Map<string, Fold>();
  for (const run of runs) {
    const earlier = isUneventful(run) && growing.get(run.routineId);
    if (earlier) {
      earlier.push(run);
      continue;
    }
    if (folds.length === maxRows) break;
    const fold: Fold = [run];
    folds.push(fold);
    if (isUneventful(run)) growing.set(run.routineId, fold);
    else growing.delete(run.routineId);
  }
  return folds;
}
