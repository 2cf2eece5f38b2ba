import { DAY, HOUR, MINUTE } from '../host/durations.ts';
import type { Context } from '../context.ts';
import { forgetUnreadBefore } from '../results/unread.ts';
import { SHELVES } from './history-database.ts';
import type { History } from './history.ts';

/** Small enough that a due time never waits long behind one batch. */
const BATCH = 100;
const BETWEEN_BATCHES_MS = 20;
/** Long enough for a wrong clock at boot to have been corrected. */
const AFTER_START_MS = 10 * MINUTE;
/** A clock that is years ahead for an hour must not cost all history, so a jump is believed only by degrees. */
const BELIEVED_PER_PASS_MS = 7 * DAY;

/** The newest record of each routine or bot stays, so that a yearly routine still shows its last result. */
function pruneBatch(history: History, before: number): boolean {
  const statements = SHELVES.flatMap((shelf) =>
    history
      .select(
        `SELECT id FROM ${shelf} AS old WHERE at < ?${shelf === 'firings' ? '' : ` AND EXISTS (SELECT 1 FROM ${shelf} WHERE parent = old.parent AND id > old.id)`} LIMIT ?`,
        before,
        BATCH,
      )
      .map(({ id = null }) => ({ sql: `DELETE FROM ${shelf} WHERE id = ?`, values: [id] })),
  );
  if (statements.length > 0) history.write(statements);
  return statements.length > 0;
}

/**
 * Deletes history that is older than the setting, a little at a time, for as long as the core runs. `lastSeen` is the
 * wall time of the last commit before this start.
 */
export function keepPruning(context: Context, history: History, lastSeen: number): void {
  const { alarm, live, clock, log } = context;
  let believed = lastSeen;

  function prune(): void {
    const { historyDays } = live.settings.get();
    let more = false;
    try {
      const before = historyDays === null ? undefined : believed - historyDays * DAY;
      more = before !== undefined && pruneBatch(history, before);
      if (before !== undefined && !more) forgetUnreadBefore(context, before);
    } catch (error) {
      log.error('Old history could not be deleted', error);
    }
    if (more) alarm.after(BETWEEN_BATCHES_MS, prune);
    else alarm.after(HOUR, beginPass, { lax: true });
  }

  function beginPass(): void {
    believed = Math.min(clock.now(), believed + BELIEVED_PER_PASS_MS);
    prune();
  }

  alarm.after(AFTER_START_MS, beginPass, { lax: true });
}
