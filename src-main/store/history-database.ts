import { existsSync, renameSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import { counted } from '../text/counted.ts';
import { asidePath, type Damage, refuseNewer } from './damage.ts';
import { isDamage, openPrivateDatabase } from './sqlite.ts';

export const HISTORY_FORMAT = 1;
export const SHELVES = ['runs', 'messages', 'firings'] as const;
export type ShelfName = (typeof SHELVES)[number];

/** Past a damaged page the salvage jumps ahead, twice as far each time, until it has passed any possible row. */
const LONGEST_JUMP = 2 ** 32;

/** Indexed as they stand here, so that summing up a month reads no record. */
export const RUN_FIGURES = {
  status: "record ->> '$.status'",
  inputTokens: "record ->> '$.usage.inputTokens'",
  outputTokens: "record ->> '$.usage.outputTokens'",
  cost: "record ->> '$.usage.cost'",
  currency: "record ->> '$.usage.currency'",
};

/** The condition of an index, which a query must repeat word for word. */
export const HAS_FAILED = `${RUN_FIGURES.status} = 'failed'`;

const FAILURES_SCHEMA = `CREATE INDEX failed_runs ON runs (parent, at) WHERE ${HAS_FAILED};`;

/** Messages are indexed in the order of their rows, through `output_progress`. SQLite reuses a last row that is deleted. */
const SEARCH_SCHEMA = `
  CREATE VIRTUAL TABLE output_index USING fts5 (grams, content = '', contentless_delete = 1, detail = none, tokenize = ascii);
  CREATE TABLE output_progress (through INTEGER NOT NULL);
  INSERT INTO output_progress VALUES (0);
  CREATE TRIGGER unindex AFTER DELETE ON messages BEGIN
    DELETE FROM output_index WHERE rowid = old.rowid;
    UPDATE output_progress SET through = min(through, (SELECT coalesce(max(rowid), 0) FROM messages));
  END;`;

function shelfSchema(shelf: ShelfName): string {
  return `
    CREATE TABLE ${shelf} (id TEXT NOT NULL UNIQUE, parent TEXT NOT NULL, at INTEGER NOT NULL, record TEXT NOT NULL);
    CREATE INDEX ${shelf}_by_parent ON ${shelf} (parent, id);
    CREATE INDEX ${shelf}_by_parent_and_time ON ${shelf} (${['parent', 'at', ...(shelf === 'runs' ? Object.values(RUN_FIGURES) : [])].join(', ')});
    CREATE INDEX ${shelf}_by_time ON ${shelf} (at${shelf === 'runs' ? `, ${RUN_FIGURES.status}` : ''});`;
}

export function insertInto(shelf: ShelfName): string {
  return `INSERT OR IGNORE INTO ${shelf} (id, parent, at, record) VALUES (?, ?, ?, ?)`;
}

/** `isNew` when the file was missing or empty. */
export function openHistoryDatabase(path: string): { database: DatabaseSync; isNew: boolean } {
  const database = openPrivateDatabase(path);
  try {
    const format = Number(database.prepare('PRAGMA user_version').get()?.user_version);
    refuseNewer(path, format, HISTORY_FORMAT);
    // FULL, because a record leaves the state once it is here.
    database.exec(
      'PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 4194304',
    );
    if (format === 0) {
      database.exec(
        `BEGIN; ${SHELVES.map(shelfSchema).join('')} ${FAILURES_SCHEMA} ${SEARCH_SCHEMA} PRAGMA user_version = ${HISTORY_FORMAT}; COMMIT`,
      );
    }
    return { database, isNew: format === 0 };
  } catch (error) {
    database.close();
    throw error;
  }
}

function salvageShelf(from: DatabaseSync, to: DatabaseSync, shelf: ShelfName): number {
  const insert = to.prepare(insertInto(shelf));
  let saved = 0;
  let position = 0;
  for (let jump = 1; jump < LONGEST_JUMP; jump *= 2) {
    try {
      const rest = from.prepare(
        `SELECT rowid, id, parent, at, record FROM ${shelf} WHERE rowid > ? AND json_valid(record) ORDER BY rowid`,
      );
      for (const { rowid, id = null, parent = null, at = null, record = null } of rest.iterate(position)) {
        saved += Number(insert.run(id, parent, at, record).changes);
        if (Number(rowid) > position) [position, jump] = [Number(rowid), 1];
      }
      break;
    } catch {
      position += jump;
    }
  }
  return saved;
}

function salvage(damagedPath: string, to: DatabaseSync): number {
  const from = new DatabaseSync(damagedPath, { readOnly: true, defensive: false });
  try {
    // Lets SQLite read a file that is shorter than its header says.
    from.exec('PRAGMA writable_schema = ON');
    to.exec('BEGIN');
    const saved = SHELVES.reduce((sum, shelf) => sum + salvageShelf(from, to, shelf), 0);
    to.exec('COMMIT');
    return saved;
  } catch (error) {
    if (isDamage(error)) return 0;
    throw error;
  } finally {
    from.close();
  }
}

/** Sets a damaged, closed database aside, and starts a new one with every record that can still be read. */
export function rebuildHistoryDatabase(path: string): { database: DatabaseSync; damage: Damage } {
  const aside = asidePath(path);
  for (const part of ['-wal', '-shm', '']) if (existsSync(path + part)) renameSync(path + part, aside + part);
  const { database } = openHistoryDatabase(path);
  const saved = counted(salvage(aside, database), 'record');
  const body = `${saved} of past runs and messages could be saved, and the rest are missing from the history. Routines and their next times are not affected. The damaged file is kept as ${aside}.`;
  return { database, damage: { summary: 'The history was damaged', body } };
}
