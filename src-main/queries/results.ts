/** Figures over past runs, and the routines that Home shows first. */
import type { Result } from '../../src-shared/protocol.ts';
import type { RoutineStats } from '../../src-shared/routine.ts';
import { DAY } from '../host/durations.ts';
import type { SqlRow } from '../store/database.ts';
import type { StoredRoutine } from '../store/shapes.ts';
import type { Stored } from '../store/store.ts';
import { addUsage } from './present.ts';

const OF_EACH = 12;
const MOST_COUNTED = 20_000;

function countsIn(rows: SqlRow[]): Pick<RoutineStats, 'done' | 'failed' | 'skipped'> {
  const of = (status: string): number => Number(rows.find((row) => row.status === status)?.count ?? 0);
  return { done: of('done'), failed: of('failed'), skipped: of('skipped') };
}

export function statsOf({ sql, now }: Pick<Stored, 'sql' | 'now'>, routineId: string): RoutineStats {
  const rows = sql.select(
    `SELECT status, count(*) AS count, sum(input_tokens) AS input, sum(output_tokens) AS output, sum(cost) AS cost,
       max(currency) AS currency FROM runs WHERE parent = ? AND at BETWEEN ? AND ? GROUP BY status`,
    routineId,
    now() - 30 * DAY,
    now(),
  );
  const figure = (value: unknown): number | undefined => (typeof value === 'number' ? value : undefined);
  const usages = rows.map(({ input, output, cost, currency }) => ({
    inputTokens: figure(input),
    outputTokens: figure(output),
    cost: figure(cost),
    currency: typeof currency === 'string' ? currency : undefined,
  }));
  return {
    ...countsIn(rows),
    usage: usages.reduce<RoutineStats['usage'] | undefined>(addUsage, undefined) ?? {},
  };
}

export function summarySince(
  { sql, now }: Pick<Stored, 'sql' | 'now'>,
  since: number,
): Result<'results.summary'> {
  const rows = sql.select(
    `SELECT status, count(*) AS count FROM (
       SELECT status FROM runs WHERE at BETWEEN ? AND ? ORDER BY at DESC LIMIT ${MOST_COUNTED + 1}
     ) GROUP BY status`,
    since,
    now(),
  );
  return { ...countsIn(rows), more: rows.reduce((sum, { count }) => sum + Number(count), 0) > MOST_COUNTED };
}

/** Enough routines to fill a first screen, without the cost of presenting them all. */
export function highlights({ sql, routines }: Pick<Stored, 'sql' | 'routines'>): StoredRoutine[] {
  const states = 'SELECT id FROM routineStates WHERE json_valid(record)';
  const has = (path: string): string => `record -> '$.${path}' NOT NULL`;
  const kinds = [
    `${states} AND (${['health.failing', 'health.overdueSince'].map(has).join(' OR ')}
       OR record ->> '$.health.lost.told' OR record ->> '$.stopped' = 'unreadable'
       OR record ->> '$.health.lost.runId' = record ->> '$.unread.runId')`,
    'SELECT DISTINCT parent AS id FROM runs INDEXED BY runs_open WHERE open_phase NOT NULL',
    `${states} ORDER BY record ->> '$.unread.runId' DESC, id`,
  ];
  const firstOf = (query: string): StoredRoutine[] =>
    sql
      .select(query)
      .values()
      .flatMap(({ id }) =>
        [routines.get(String(id))].flatMap((routine) => (routine?.archived === false ? [routine] : [])),
      )
      .take(OF_EACH)
      .toArray();
  return [...new Set(kinds.flatMap(firstOf))];
}
