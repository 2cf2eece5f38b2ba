import { hasEnded } from '../../src-shared/ended.ts';
import type { RoutineStats } from '../../src-shared/routine.ts';
import { addUsage } from '../budget/accounts.ts';
import { DAY } from '../host/durations.ts';
import type { Context } from '../context.ts';

export function statsOf({ ledgers, live, clock }: Context, routineId: string): RoutineStats {
  const since = clock.now() - 30 * DAY;
  const unfiled = live.runs
    .of(routineId)
    .filter((run) => hasEnded(run) && Date.parse(run.scheduledFor) >= since && !ledgers.runs.filed(run.id))
    .map(({ status, usage }) => ({ status, count: 1, usage }));
  const stats: RoutineStats = { done: 0, failed: 0, skipped: 0, usage: {} };
  for (const { status, count, usage } of [...ledgers.runTotals(routineId, since), ...unfiled]) {
    if (status === 'done' || status === 'failed' || status === 'skipped') stats[status] += count;
    stats.usage = addUsage(stats.usage, usage) ?? {};
  }
  return stats;
}
