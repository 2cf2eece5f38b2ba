import { type MarkStatus, MOST_SINGLE_TIMES } from '../../../src-shared/overview.ts';
import { RUN_FIGURES } from '../../store/history-database.ts';
import type { History } from '../../store/history.ts';
import type { Span } from './tracks.ts';

export const IN_SPAN = 'at >= ?1 AND at < ?2';
/** A routine with no more runs than this in the whole span is read once, and not once for each day. */
const FEW_RUNS = 14;

export type FirstRuns = [routineId: string, runs: [at: number, status: MarkStatus, row: number][]][];

/** One index probe for each routine, however many runs it has. As JSON, since a row for each costs several times as much. */
function firstRuns(history: History, ids: string[], { from, to }: Span, most: number): FirstRuns {
  if (history.select(`SELECT 1 FROM runs WHERE ${IN_SPAN} LIMIT 1`, from, to).length === 0) return [];
  const [{ found } = {}] = history.select(
    `SELECT json_group_array(json_array(value, json((
       SELECT json_group_array(json_array(at, status, row)) FROM (
         SELECT at, ${RUN_FIGURES.status} AS status, rowid AS row FROM runs
         WHERE parent = routine.value AND ${IN_SPAN} LIMIT ${most}))))) AS found
     FROM json_each(?3) AS routine`,
    from,
    to,
    JSON.stringify(ids),
  );
  return JSON.parse(String(found));
}

/** For any day of `whole`, gives each routine's filed runs: all of them, or enough to show that it needs a band. */
export function firstRunsByDay(history: History, ids: string[], whole: Span): (day: Span) => FirstRuns {
  const all = firstRuns(history, ids, whole, FEW_RUNS + 1);
  const quiet = all.filter(([, runs]) => runs.length <= FEW_RUNS);
  const busy = all.filter(([, runs]) => runs.length > FEW_RUNS).map(([id]) => id);
  return (day) => [
    ...quiet.map(([id, runs]): FirstRuns[number] => [
      id,
      runs.filter(([at]) => at >= day.from && at < day.to),
    ]),
    ...firstRuns(history, busy, day, MOST_SINGLE_TIMES + 1),
  ];
}
