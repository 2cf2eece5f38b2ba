import type { SQLOutputValue } from 'node:sqlite';
import { type MarkStatus, MOST_SINGLE_TIMES } from '../../src-shared/overview.ts';
import type { Run } from '../../src-shared/run.ts';
import { MINUTE } from '../clock/durations.ts';
import type { Context } from '../context.ts';
import { HAS_FAILED, RUN_FIGURES } from '../store/history-database.ts';
import type { History } from '../store/history.ts';
import { actionName, type Mark, type Span } from './tracks.ts';

/** Actions that are gone cannot be asked for one by one, as routines are, so a day's are read up to a bound. */
const MOST_FIRINGS = 5000;
/** Every zone's hours begin on a quarter of an hour. */
const QUARTER = 15 * MINUTE;
const STATUS = RUN_FIGURES.status;
const IN_SPAN = 'at >= ?1 AND at < ?2';

export interface Past {
  /** By routine or action. Those of a dense routine are only its newest; `summedMarks` has the rest. */
  marks: Map<string, Mark[]>;
  /** The routines with too many filed runs to list, and whether any of those failed. */
  dense: Map<string, boolean>;
  actionNames: Map<string, string>;
  incomplete: boolean;
}

function markOf({ at, status, id, count = 1 }: Record<string, SQLOutputValue>): Mark {
  return {
    at: Number(at),
    status: status as MarkStatus,
    runId: id ? String(id) : undefined,
    count: Number(count),
  };
}

function isWithin({ from, to }: Span, instant: string): boolean {
  const at = Date.parse(instant);
  return at >= from && at < to;
}

/** The runs that only the state holds. */
export function unfiledRuns({ live, ledgers }: Context, span: Span): Run[] {
  return live.runs.all().filter((run) => isWithin(span, run.scheduledFor) && !ledgers.runs.filed(run.id));
}

/** Costs a few index probes for each routine, however many runs the span holds. */
export function pastOf(context: Context, history: History, span: Span): Past {
  const { live, ledgers } = context;
  const { from, to } = span;
  const past: Past = { marks: new Map(), dense: new Map(), actionNames: new Map(), incomplete: false };
  const add = (parent: string, mark: Mark): unknown =>
    past.marks.get(parent)?.push(mark) ?? past.marks.set(parent, [mark]);

  if (history.select(`SELECT 1 FROM runs WHERE ${IN_SPAN} LIMIT 1`, from, to).length > 0) {
    const ids = live.routines.all().map(({ id }) => id);
    const own = `FROM runs WHERE parent = routine.value AND ${IN_SPAN}`;
    for (const { value, failed } of history.select(
      `SELECT value, EXISTS (SELECT 1 ${own} AND ${HAS_FAILED}) AS failed FROM json_each(?3) AS routine
       WHERE (SELECT at ${own} LIMIT 1 OFFSET ${MOST_SINGLE_TIMES}) IS NOT NULL`,
      from,
      to,
      JSON.stringify(ids),
    ))
      past.dense.set(String(value), failed === 1);
    for (const row of history.select(
      `SELECT runs.parent, runs.id, at, ${STATUS} AS status
       FROM json_each(?3) AS routine CROSS JOIN runs ON runs.parent = routine.value WHERE ${IN_SPAN}`,
      from,
      to,
      JSON.stringify(ids.filter((id) => !past.dense.has(id))),
    ))
      add(String(row.parent), markOf(row));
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
      `SELECT at, status, count, (SELECT id FROM runs WHERE rowid = last) AS id FROM (
         SELECT max(at) AS at, rowid AS last, ${STATUS} AS status, count(*) AS count FROM runs
         WHERE parent = ?3 AND ${IN_SPAN} GROUP BY runs.at / ${QUARTER}, 3)`,
      from,
      to,
      routineId,
    )
    .map(markOf);
}
