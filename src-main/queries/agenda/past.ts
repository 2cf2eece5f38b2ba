import type { SQLOutputValue } from 'node:sqlite';
import { type MarkStatus, MOST_SINGLE_TIMES } from '../../../src-shared/overview.ts';
import type { Run } from '../../../src-shared/run.ts';
import { MINUTE } from '../../host/durations.ts';
import type { Context } from '../../context.ts';
import { HAS_FAILED, RUN_FIGURES } from '../../store/history-database.ts';
import type { History } from '../../store/history.ts';
import { type FirstRuns, IN_SPAN } from './first-runs.ts';
import { actionName, type Mark, type Span } from './tracks.ts';

/** Actions that are gone cannot be asked for one by one, as routines are, so a day's are read up to a bound. */
const MOST_FIRINGS = 5000;
/** Every zone's hours begin on a quarter of an hour. */
const QUARTER = 15 * MINUTE;
const STATUS = RUN_FIGURES.status;

export interface Past {
  /** By routine or action. Those of a dense routine are only its unfiled runs; `summedMarks` has the rest. */
  marks: Map<string, Mark[]>;
  /** The routines with too many filed runs to list, and whether any of those failed. */
  dense: Map<string, boolean>;
  actionNames: Map<string, string>;
  incomplete: boolean;
}

function markOf({ at, status, row, count = 1 }: Record<string, SQLOutputValue>): Mark {
  return {
    at: Number(at),
    status: status as MarkStatus,
    row: Number(row) || undefined,
    count: Number(count),
  };
}

/** Looked up only for what is shown, since the index that gives the marks does not hold it. */
export function withRunId(history: History, mark: Mark): Mark {
  const [found] =
    mark.row === undefined ? [] : history.select('SELECT id FROM runs WHERE rowid = ?', mark.row);
  return found ? { ...mark, runId: String(found.id) } : mark;
}

function hasFailure(history: History, routineId: string, { from, to }: Span): boolean {
  const sql = `SELECT 1 FROM runs INDEXED BY failed_runs WHERE parent = ?3 AND ${IN_SPAN} AND ${HAS_FAILED} LIMIT 1`;
  return history.select(sql, from, to, routineId).length > 0;
}

function isWithin({ from, to }: Span, instant: string): boolean {
  const at = Date.parse(instant);
  return at >= from && at < to;
}

/** The runs that only the state holds. */
export function unfiledRuns({ live, ledgers }: Context, span: Span): Run[] {
  return live.runs.all().filter((run) => isWithin(span, run.scheduledFor) && !ledgers.runs.filed(run.id));
}

export function pastOf(context: Context, history: History, span: Span, firstRuns: FirstRuns): Past {
  const { live, ledgers } = context;
  const { from, to } = span;
  const past: Past = { marks: new Map(), dense: new Map(), actionNames: new Map(), incomplete: false };
  const add = (parent: string, mark: Mark): unknown =>
    past.marks.get(parent)?.push(mark) ?? past.marks.set(parent, [mark]);

  for (const [id, runs] of firstRuns) {
    if (runs.length > MOST_SINGLE_TIMES) past.dense.set(id, hasFailure(history, id, span));
    else for (const [at, status, row] of runs) add(id, { at, status, row });
  }
  for (const { id, routineId, scheduledFor, status } of unfiledRuns(context, span))
    add(routineId, { at: Date.parse(scheduledFor), status, runId: id });

  const filed = history.select(
    `SELECT parent, at, ${STATUS} AS status, record ->> '$.words' AS words,
       record ->> '$.action' AS action, record ->> '$.params.summary' AS summary FROM firings
     WHERE ${IN_SPAN} AND json_valid(record) ORDER BY at LIMIT ${MOST_FIRINGS + 1}`,
    from,
    to,
  );
  past.incomplete = filed.length > MOST_FIRINGS;
  for (const row of filed.slice(0, MOST_FIRINGS)) {
    add(String(row.parent), markOf(row));
    past.actionNames.set(
      String(row.parent),
      actionName({ action: String(row.action), params: row }, String(row.words)),
    );
  }
  for (const firing of live.firings.all()) {
    const { id, eventId, at, status, words } = firing;
    if (!isWithin(span, at) || ledgers.firings.filed(id)) continue;
    add(eventId, { at: Date.parse(at), status });
    past.actionNames.set(eventId, actionName(firing, words));
  }
  return past;
}

/** A routine's filed runs, with one mark for each status in each quarter of an hour. */
export function summedMarks(history: History, routineId: string, { from, to }: Span): Mark[] {
  return history
    .select(
      `SELECT max(at) AS at, rowid AS row, ${STATUS} AS status, count(*) AS count FROM runs
       WHERE parent = ?3 AND ${IN_SPAN} GROUP BY runs.at / ${QUARTER}, 3`,
      from,
      to,
      routineId,
    )
    .map(markOf);
}
