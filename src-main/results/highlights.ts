import type { Context } from '../context.ts';
import { openRunsOf } from '../routines/runs.ts';
import type { StoredRoutine } from '../store/state.ts';

const OF_EACH = 12;

/** Enough routines to fill a first screen, without the cost of presenting them all. */
export function highlights(context: Context): StoredRoutine[] {
  const active = context.live.routines.all().filter(({ archived }) => !archived);
  const latest = ({ unread }: StoredRoutine): string => unread?.runId ?? '';
  const kinds = [
    active.filter(({ health }) => health.failures > 0 || health.overdue),
    active.filter(({ id }) => openRunsOf(context, id).length > 0),
    active.toSorted((a, b) => Number(latest(a) < latest(b)) - Number(latest(a) > latest(b))),
  ];
  return [...new Set(kinds.flatMap((kind) => kind.slice(0, OF_EACH)))];
}
