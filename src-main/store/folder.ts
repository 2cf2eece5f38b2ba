import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { LowSync } from 'lowdb';
import { Refusal } from '../../src-shared/errors.ts';
import { createPrivately, Database, isDamage, type SqlWriter } from './database.ts';
import {
  asidePath,
  DATABASE_FILE,
  moveDatabase,
  removeDatabase,
  rename,
  STATE_FILE,
  syncFile,
  syncFolder,
} from './files.ts';
import { LOCK_FILE, ownDataFolder } from './ownership.ts';
import { rebuildDatabase } from './salvage.ts';
import { type Damage, type FolderState, folderShape } from './shapes.ts';
import { EMPTY_STATE, type State, StateFile, writeState } from './state-file.ts';
import { upgradeFolder } from './upgrade/upgrade.ts';

/** Those that are held open, and so would go on being written after they were deleted. */
const HELD_FILES = [LOCK_FILE, DATABASE_FILE, `${DATABASE_FILE}-wal`];

const HISTORY_GONE = {
  summary: 'The history was missing or empty',
  body: 'Past runs, waiting messages and pending deferred actions are lost. Bots and routines are whole, and count their times from now.',
};

/** Another program owns the folder now. Nothing more may be written or begun. */
export class Displaced extends Error {}

/** The files of a data folder, owned by this process from opening to closing. */
export class DataFolder {
  readonly home: string;
  /** Where the folder was kept as it was, if opening upgraded it. */
  readonly keptBeforeUpgrade: string | undefined;
  readonly stateFile: StateFile;
  readonly state: LowSync<State>;
  database: Database;
  #release: () => void;
  #inodes: (bigint | undefined)[];
  #displaced: Displaced | undefined;

  constructor(home: string) {
    this.home = home;
    this.stateFile = new StateFile(home);
    this.state = new LowSync(this.stateFile, EMPTY_STATE);
    this.#release = ownDataFolder(home);
    try {
      this.keptBeforeUpgrade = upgradeFolder(home);
      this.database = this.#open();
      this.#inodes = this.#readInodes();
    } catch (error) {
      this.#release();
      throw error;
    }
  }

  /** Replaces a database that has turned out to be damaged. */
  rebuild(): void {
    this.database.close();
    const damage = rebuildDatabase(this.#path(DATABASE_FILE));
    this.database = new Database(this.#path(DATABASE_FILE));
    this.#inodes = this.#readInodes();
    noteDamage(this.database, [damage], { revision: this.state.data.revision });
  }

  /**
   * Puts back what was deleted, moved or replaced since the last call, from the files that are still open. Says
   * whether anything was. Throws `Displaced` if another program has taken the folder meanwhile.
   */
  restoreIfGone(): boolean {
    if (this.#displaced) throw this.#displaced;
    const [lock, ...databaseParts] = this.#readInodes().map((inode, index) => inode !== this.#inodes[index]);
    const stateGone = this.state.data.revision > 0 && !existsSync(this.#path(STATE_FILE));
    if (!lock && !databaseParts.includes(true) && !stateGone) return false;
    if (lock) this.#ownAgain();
    // Whatever is there now was left by another owner, or put there by hand.
    const isForeign = (name: string): boolean =>
      (lock || name === DATABASE_FILE) && existsSync(this.#path(name));
    if (databaseParts.includes(true)) {
      const [path, temporary] = [this.#path(DATABASE_FILE), this.#path(`${DATABASE_FILE}.new`)];
      this.#copyDatabaseTo(temporary);
      this.database.close();
      if (databaseParts[0] && isForeign(DATABASE_FILE)) moveDatabase(path, asidePath(path, 'replaced'));
      removeDatabase(path);
      rename(temporary, path);
      this.database = new Database(path);
      if (isForeign(STATE_FILE))
        rename(this.#path(STATE_FILE), asidePath(this.#path(STATE_FILE), 'replaced'));
    }
    this.state.write();
    this.stateFile.settle(this.state.data.revision);
    this.stateFile.keepCopy();
    syncFolder(this.home);
    noteDamage(this.database, [
      {
        summary: 'Files of the data folder were deleted while Routines ran',
        body: `Routines still had them open, and has put them back in ${this.home}, so nothing is lost. To start afresh or to bring back a backup, quit Routines first.`,
      },
    ]);
    this.#inodes = this.#readInodes();
    return true;
  }

  close(): void {
    this.database.close();
    this.#release();
  }

  #path(name: string): string {
    return join(this.home, name);
  }

  #readInodes(): (bigint | undefined)[] {
    return HELD_FILES.map((name) => statSync(this.#path(name), { bigint: true, throwIfNoEntry: false })?.ino);
  }

  #open(): Database {
    const path = this.#path(DATABASE_FILE);
    const damage: Damage[] = [];
    const connect = (): { database: Database; known: FolderState | undefined } => {
      const database = new Database(path);
      try {
        return { database, known: readFolderState(database) };
      } catch (error) {
        database.close();
        throw error;
      }
    };
    let connected;
    try {
      connected = connect();
    } catch (error) {
      if (!isDamage(error)) throw error;
      damage.push(rebuildDatabase(path));
      connected = connect();
    }
    const { database, known } = connected;
    try {
      this.stateFile.settle(known?.revision);
      this.state.read();
      const { revision } = this.state.data;
      const isBehind = damage.length > 0 || revision > (known?.revision ?? 0);
      if (damage.length === 0 && isBehind) damage.push(known ? OLDER_HISTORY : HISTORY_GONE);
      damage.push(...this.stateFile.damage);
      if (damage.length > 0) noteDamage(database, damage, { behind: isBehind || known?.behind });
      // The next write follows both, so that a staged file can never be taken for a committed one.
      this.state.data = { ...this.state.data, revision: Math.max(revision, known?.revision ?? 0) };
      return database;
    } catch (error) {
      database.close();
      throw error;
    }
  }

  #ownAgain(): void {
    let release;
    try {
      release = ownDataFolder(this.home);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const [state, database] = [STATE_FILE, DATABASE_FILE].map((name) =>
        asidePath(this.#path(name), 'displaced'),
      );
      this.#displaced = new Displaced(
        `The data folder ${this.home} was deleted, and another Routines has started on it, so this one stops. What it held is kept there as ${state} and ${database}.`,
      );
      if (state && database) {
        writeState(state, this.state.data);
        this.#copyDatabaseTo(database);
      }
      throw this.#displaced;
    }
    this.#release();
    this.#release = release;
    // Taking the lock again would find it held, by this process.
    this.#inodes[0] = this.#readInodes()[0];
  }

  #copyDatabaseTo(path: string): void {
    removeDatabase(path);
    createPrivately(path);
    this.database.run('VACUUM INTO ?', path);
    syncFile(path);
  }
}

const OLDER_HISTORY = {
  summary: 'The history is older than your routines',
  body: 'history.db seems to come from an earlier backup than state.json. Work that may have run since is marked as failed, and is not run again. Deferred actions that were made since are lost.',
};

function readFolderState(sql: SqlWriter): FolderState | undefined {
  const [row] = sql.select('SELECT record FROM folder WHERE json_valid(record)');
  return row && folderShape.safeParse(JSON.parse(String(row.record))).data;
}

/** Stored at once, so that the owner is told even if Routines dies before its next commit. */
function noteDamage(sql: SqlWriter, damage: Damage[], more: Partial<FolderState> = {}): void {
  const known = readFolderState(sql) ?? { id: 'folder', revision: 0 };
  const record = { ...known, ...more, damage: [...(known.damage ?? []), ...damage] };
  sql.run("INSERT OR REPLACE INTO folder (id, record) VALUES ('folder', ?)", JSON.stringify(record));
}
