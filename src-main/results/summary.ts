import type { Result } from '../../src-shared/protocol.ts';
import { unfiledRuns } from '../queries/agenda/past.ts';
import type { Context } from '../context.ts';
import { RUN_FIGURES } from '../store/history-database.ts';
import type { History } from '../store/history.ts';

const MOST_COUNTED = 20_000;

export function summarySince(context: Context, history: History, since: number): Result<'results.summary'> {
  const filed = history.select(
    `SELECT status, count(*) AS count FROM (
       SELECT ${RUN_FIGURES.status} AS status FROM runs WHERE at >= ? ORDER BY at DESC LIMIT ${MOST_COUNTED + 1}
     ) GROUP BY status`,
    since,
  );
  const unfiled = unfiledRuns(context, { from: since, to: Infinity }).map(({ status }) => ({
    status,
    count: 1,
  }));
  const counts = { done: 0, failed: 0, skipped: 0 };
  for (const { status, count } of [...filed, ...unfiled])
    if (status === 'done' || status === 'failed' || status === 'skipped') counts[status] += Number(count);
  return { ...counts, more: filed.reduce((sum, { count }) => sum + Number(count), 0) > MOST_COUNTED };
}
