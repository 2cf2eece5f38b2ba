/** Keeps history within its size, and within its age where the owner set one. All of it is done in small steps. */
import { DAY } from '../host/durations.ts';
import type { SqlReader } from './database.ts';
import { orderOf } from './ids.ts';
import { type Commit, folderStateOf, type Store, type Stored } from './store.ts';

/** Small enough that a due time never waits long behind one step. */
const STEP = { rows: 100, bytes: 4 * 2 ** 20, pages: 1000 };
/** Going a little below the limit spares adding everything up again after the very next run. */
const AIM = 0.95;
/** A longer leap of the clock may be a wrong one, so it does not make anything older until it has lasted. */
const BELIEVED_LEAP_MS = 7 * DAY;
/** Nor is the time before a leap this long to be trusted, since the clock may have been wrong already. */
const WILD_LEAP_MS = 365 * DAY;
/**
 * What is unread or failed goes only when its routine holds this many times more than any other that has something else
 * to give. With no such bound, one noisy routine that nobody reads would cost all the others their output.
 */
const SPARED_TIMES = 10;

function pragma(sql: SqlReader, name: string): number {
  return Number(sql.select(`PRAGMA ${name}`)[0]?.[name]);
}

export function historyBytes({ sql }: Pick<Stored, 'sql'>): number {
  return (pragma(sql, 'page_count') - pragma(sql, 'freelist_count')) * pragma(sql, 'page_size');
}

function limitOf(stored: Stored): number {
  return stored.settings().historyMegabytes * 2 ** 20;
}

export function isOverLimit(stored: Stored): boolean {
  return historyBytes(stored) > limitOf(stored);
}

/** Before this, the setting `historyDays` keeps nothing. */
export function oldestKept(stored: Stored): number | undefined {
  const { historyDays } = stored.settings();
  if (historyDays === null) return undefined;
  const { leap } = folderStateOf(stored);
  const leapt = leap ? leap.to - leap.from : 0;
  if (leapt > WILD_LEAP_MS) return undefined;
  return stored.now() - (leapt > BELIEVED_LEAP_MS ? leapt : 0) - historyDays * DAY;
}

/** The newest record of each routine or bot stays, so that a yearly routine still shows its last result, and its output. So does unreviewed work. */
export function* deleteBefore(store: Store, before: number): Generator<void> {
  const hasNewer = (table: string): string =>
    `EXISTS (SELECT 1 FROM ${table} WHERE parent = old.parent AND id > old.id)`;
  const tests = {
    runs: `open_phase IS NULL AND ${hasNewer('runs')}
      AND NOT EXISTS (SELECT 1 FROM copies WHERE id = old.id AND (state = 'open' OR unsettled))
      AND id IS NOT (SELECT record ->> 'lastRunId' FROM routineStates WHERE id = old.parent AND json_valid(record))`,
    messages: `parent IN (SELECT value FROM json_each(?2)) AND open_status IS NULL AND ${hasNewer('messages')}
      AND NOT EXISTS (SELECT 1 FROM runs WHERE id = iif(json_valid(old.record), old.record ->> 'runId', NULL))`,
    firings: "status != 'running'",
  };
  for (const [table, test] of Object.entries(tests)) {
    const values = table === 'messages' ? [JSON.stringify(store.stored.bots.all().map(({ id }) => id))] : [];
    const remove = `DELETE FROM ${table} WHERE row IN (
      SELECT row FROM ${table} AS old WHERE at < ?1 AND ${test} LIMIT ${STEP.rows}) RETURNING row`;
    while (store.writeAside(({ sql }) => sql.select(remove, before, ...values)).length > 0) yield;
  }
}

/** The record stays, and says that its output was dropped. */
function dropOutput({ sql, outputs }: Pick<Commit, 'sql' | 'outputs'>, id: string): void {
  const output = outputs.get(id);
  sql.run('DELETE FROM output_pieces WHERE message = ?', id);
  sql.run('DELETE FROM output_index WHERE rowid = (SELECT row FROM messages WHERE id = ?)', id);
  if (!output?.ended) return outputs.delete(id);
  // The cause of a failure can still be searched for.
  if (output.ended.failed)
    sql.run('INSERT OR IGNORE INTO unindexed SELECT row FROM messages WHERE id = ?', id);
  outputs.put({ ...output, toolCalls: undefined, ended: { ...output.ended, bytes: 0, dropped: true } });
}

interface Holder {
  id: string;
  bytes: number;
  newest: string;
  /** All that it has left is unread or failed. */
  isSpared: boolean;
}

function weightOf({ bytes, isSpared }: Holder): number {
  return isSpared ? bytes / SPARED_TIMES : bytes;
}

/** Drops the oldest output of whichever routine or bot holds most, but never its newest. Failures go last. */
export function* dropOverLimit(store: Store): Generator<void> {
  const { stored } = store;
  if (!isOverLimit(stored)) return;
  const holders: Holder[] = [];
  for (;;) {
    const [found] = stored.sql.select(
      `SELECT holder, sum(bytes) AS bytes, max(max(made), coalesce(
         (SELECT max(made) FROM outputs WHERE holder = held.holder AND outputs.bytes = 0), '')) AS newest
       FROM outputs AS held WHERE bytes > 0 AND holder = (SELECT min(holder) FROM outputs WHERE bytes > 0 AND holder > ?) GROUP BY holder`,
      holders.at(-1)?.id ?? '',
    );
    if (!found) break;
    holders.push({
      id: String(found.holder),
      bytes: Number(found.bytes),
      newest: String(found.newest),
      isSpared: false,
    });
    if (holders.length % STEP.rows === 0) yield;
  }

  for (let excess; (excess = historyBytes(stored) - AIM * limitOf(stored)) > 0;) {
    const [most, second] = holders.sort((a, b) => weightOf(b) - weightOf(a));
    if (!most) return;
    const unread = most.isSpared ? undefined : stored.routineStates.get(most.id)?.unread;
    const oldest = stored.sql.select(
      `SELECT id, bytes FROM outputs WHERE holder = ? AND bytes > 0 AND failed <= ? AND made < min(?, ?)
       AND NOT EXISTS (SELECT 1 FROM messages JOIN copies ON copies.id = iif(json_valid(messages.record), messages.record ->> '$.job.runId', NULL)
         WHERE messages.id = outputs.id AND state = 'open')
       ORDER BY failed, made LIMIT ${STEP.rows}`,
      most.id,
      Number(most.isSpared),
      most.newest,
      unread ? orderOf(unread.firstRunId) : most.newest,
    );
    if (oldest.length === 0) {
      if (most.isSpared) holders.shift();
      most.isSpared = true;
    }
    const least = most.bytes - Math.min(excess, STEP.bytes);
    const ids: string[] = [];
    for (const { id, bytes } of oldest) {
      ids.push(String(id));
      most.bytes -= Number(bytes);
      // Until it no longer holds most, give or take a step.
      if (most.bytes <= least || (second && weightOf(most) <= weightOf(second) * AIM)) break;
    }
    store.writeAside((tables) => ids.forEach((id) => dropOutput(tables, id)));
    yield;
  }
}

/** Deleting only makes room inside the file. This makes the file smaller. */
export function* giveSpaceBack(store: Store): Generator<void> {
  if (pragma(store.stored.sql, 'freelist_count') === 0) return;
  while (pragma(store.stored.sql, 'freelist_count') > 0) {
    store.writeAside(({ sql }) => sql.run(`PRAGMA incremental_vacuum(${STEP.pages})`));
    yield;
  }
  store.stored.sql.select('PRAGMA wal_checkpoint(TRUNCATE)');
}
