/** Past runs and fired actions for the calendar, read from indexes alone. */
import { type MarkStatus, MOST_SINGLE_TIMES } from '../../../src-shared/overview.ts';
import { MINUTE } from '../../host/durations.ts';
import type { SqlReader, SqlRow } from '../../store/database.ts';
import { actionName, type Mark, type Span } from './timelines.ts';

/** Actions that are gone cannot be asked for one by one, as routines are, so a day's are read up to a bound. */
const MOST_FIRINGS = 5000;
/** Every zone's hours begin on a quarter of an hour. */
const QUARTER = 15 * MINUTE;
const IN_SPAN = 'at >= ?1 AND at < ?2';
/** A routine with no more runs than this in the whole span is read once, and not once for each day. */
const FEW_RUNS = 14;

export type FirstRuns = [routineId: string, runs: [at: number, status: MarkStatus, row: number][]][];

/** One index probe for each routine, however many runs it has. As JSON, since a row for each costs several times as much. */
function firstRuns(sql: SqlReader, ids: string[], { from, to }: Span, most: number): FirstRuns {
  if (sql.select(`SELECT 1 FROM runs WHERE ${IN_SPAN} LIMIT 1`, from, to).length === 0) return [];
  const [{ found } = {}] = sql.select(
    `SELECT json_group_array(json_array(value, json((
       SELECT json_group_array(json_array(at, status, row)) FROM (
         SELECT at, status, row FROM runs
         WHERE parent = routine.value AND ${IN_SPAN} LIMIT ${most}))))) AS found
     FROM json_each(?3) AS routine`,
    from,
    to,
    JSON.stringify(ids),
  );
  return JSON.parse(String(found));
}

/** For any day of `whole`, gives each routine's runs: all of them, or enough to show that it needs a band. */
export function firstRunsByDay(sql: SqlReader, ids: string[], whole: Span): (day: Span) => FirstRuns {
  const all = firstRuns(sql, ids, whole, FEW_RUNS + 1);
  const quiet = all.filter(([, runs]) => runs.length <= FEW_RUNS);
  const busy = all.filter(([, runs]) => runs.length > FEW_RUNS).map(([id]) => id);
  return (day) => [
    ...quiet.map(([id, runs]): FirstRuns[number] => [
      id,
      runs.filter(([at]) => at >= day.from && at < day.to),
    ]),
    ...firstRuns(sql, busy, day, MOST_SINGLE_TIMES + 1),
  ];
}

export interface Past {
  /** By routine or action. A dense routine has none here; `summedMarks` has them. */
  marks: Map<string, Mark[]>;
  /** The routines with too many runs to list, and whether any of those failed. */
  dense: Map<string, boolean>;
  actionNames: Map<string, string>;
  incomplete: boolean;
}

function markOf({ at, status, row, count = 1 }: SqlRow): Mark {
  return {
    at: Number(at),
    status: status as MarkStatus,
    row: Number(row) || undefined,
    count: Number(count),
  };
}

/** Looked up only for what is shown, since the index that gives the marks does not hold it. */
export function withRunId(sql: SqlReader, mark: Mark): Mark {
  const [found] = mark.row === undefined ? [] : sql.select('SELECT id FROM runs WHERE row = ?', mark.row);
  return found ? { ...mark, runId: String(found.id) } : mark;
}

function hasFailure(sql: SqlReader, routineId: string, { from, to }: Span): boolean {
  const query = `SELECT 1 FROM runs INDEXED BY runs_failed WHERE parent = ?3 AND ${IN_SPAN} AND status = 'failed' LIMIT 1`;
  return sql.select(query, from, to, routineId).length > 0;
}

export function pastOf(sql: SqlReader, span: Span, firstRuns: FirstRuns): Past {
  const past: Past = { marks: new Map(), dense: new Map(), actionNames: new Map(), incomplete: false };
  const add = (parent: string, mark: Mark): unknown =>
    past.marks.get(parent)?.push(mark) ?? past.marks.set(parent, [mark]);

  for (const [id, runs] of firstRuns) {
    if (runs.length > MOST_SINGLE_TIMES) past.dense.set(id, hasFailure(sql, id, span));
    else for (const [at, status, row] of runs) add(id, { at, status, row });
  }
  const fired = sql.select(
    `SELECT parent, at, status, record ->> '$.words' AS words, record ->> '$.action' AS action,
       record ->> '$.params.summary' AS summary FROM firings
     WHERE ${IN_SPAN} AND json_valid(record) ORDER BY at LIMIT ${MOST_FIRINGS + 1}`,
    span.from,
    span.to,
  );
  past.incomplete = fired.length > MOST_FIRINGS;
  for (const row of fired.slice(0, MOST_FIRINGS)) {
    add(String(row.parent), markOf(row));
    past.actionNames.set(
      String(row.parent),
      actionName({ action: String(row.action), params: row }, String(row.words)),
    );
  }
  return past;
}

/** A routine's runs, with one mark for each status in each quarter of an hour. */
export function summedMarks(sql: SqlReader, routineId: string, { from, to }: Span): Mark[] {
  const query = `SELECT max(at) AS at, row, status, count(*) AS count FROM runs
    WHERE parent = ?3 AND ${IN_SPAN} GROUP BY CAST(runs.at / ${QUARTER} AS INTEGER), status`;
  return sql.select(query, from, to, routineId).map(markOf);
}
