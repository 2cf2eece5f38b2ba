import { messageOf, Refusal } from '../../src-shared/errors.ts';
import { LIMITS } from '../../src-shared/limits.ts';
import type { Clock } from '../host/clock.ts';
import type { Zones } from '../schedule/zones.ts';
import { isStorageFault, type SqlReader, type SqlWriter } from './database.ts';
import type { DataFolder } from './folder.ts';
import { idMaker, type NewId } from './ids.ts';
import { type AllRecords, Definitions, recordsIn } from './records.ts';
import type { FolderState, StoredBot, StoredGrant, StoredRoutine, StoredSettings } from './shapes.ts';
import type { RowOf, TableName } from './tables.ts';

type DefinitionName = 'bots' | 'routines' | 'grants';
type Rows = { [Name in TableName]: RowOf<Name> } & {
  bots: StoredBot;
  routines: StoredRoutine;
  grants: StoredGrant;
  settings: StoredSettings;
};
type Tables = AllRecords & { [Name in DefinitionName]: Definitions<Rows[Name]> };

/** All that is stored, to read. Outside a commit it is exactly what is on disk. */
export type Stored = { [Name in keyof Tables]: Omit<Tables[Name], 'put' | 'delete'> } & {
  now(): number;
  zones: Zones;
  sql: SqlReader;
  settings(): StoredSettings;
};

/** By id, the latest version of each record of a kind that changed, which is undefined if it was deleted. */
export type Changed = <Name extends keyof Rows>(name: Name) => Map<string, Rows[Name] | undefined>;

/** The one thing that can write, and only code inside a commit is handed it. Its time stands still. */
export type Commit = Tables & {
  now(): number;
  zones: Zones;
  sql: SqlWriter;
  settings(): StoredSettings;
  setSettings(settings: StoredSettings): void;
  newId: NewId;
  changed: Changed;
  /** Grows with each change. */
  changeCount(): number;
  /** For what must wait until the commit is on disk. It is dropped if its part of the commit is undone. */
  afterCommit(effect: () => void): void;
  /** All of `work`, or if it throws, none of it. */
  attempt<Result>(work: () => Result): Result;
  /** Does `work` so that a fault in it undoes only that work, and is told. `subject` is the id of the record at stake. */
  contain(subject: string, work: () => void): void;
  /** Does `work` and undoes it. `wrote` says whether it changed anything. */
  rehearse<Result>(work: () => Result): { result: Result; wrote: boolean };
};

export interface Committed<Result> {
  result: Result;
  changed: Changed;
  effects: (() => void)[];
  /** Whether anything went to disk. */
  wrote: boolean;
}

/** state.json could not be written. The database may still take a commit that edits nothing. */
export class CannotEdit extends Error {}

interface Change {
  name: keyof Rows;
  id: string;
  row: unknown;
  /** For a definition. The database undoes its own. */
  undo?: () => void;
}

interface Transaction {
  now: number;
  changes: Change[];
  effects: (() => void)[];
  noEdits: Refusal | undefined;
}

const REHEARSED = new Error('It was only a rehearsal.');
const SMALL_EDIT_BYTES = 100;

function changedIn(changes: Change[]): Changed {
  return <Name extends keyof Rows>(name: Name) =>
    new Map(
      changes.flatMap((change) =>
        change.name === name ? [[change.id, change.row as Rows[Name] | undefined]] : [],
      ),
    );
}

function bytesOf(row: object | undefined): number {
  return row ? Buffer.byteLength(JSON.stringify(row)) : 0;
}

function requireRoom(bytes: number, growth: number): void {
  // Turning something off adds a few bytes, and must always work.
  if (growth <= SMALL_EDIT_BYTES || bytes + growth <= LIMITS.definitionBytes) return;
  throw new Refusal(
    'too_large',
    `Bots and routines, with their texts, can take up ${LIMITS.definitionBytes / 2 ** 20} MiB in all. Shorten some, or keep long scripts in files of their own.`,
  );
}

export function folderStateOf({ folder }: Pick<Stored, 'folder'>): FolderState {
  return folder.get('folder') ?? { id: 'folder', revision: 0 };
}

/** The two files as one store, with transactions that span both. */
export class Store {
  readonly stored: Stored;
  readonly newId: NewId;
  /** Told of a fault that was contained. */
  onFault: ((subject: string, error: unknown) => void) | undefined;
  /** Told of a record that cannot be read, each time that it is met. */
  onSpoiled: (table: string) => void = () => {};
  readonly #folder: DataFolder;
  readonly #clock: Clock;
  readonly #commit: Commit;
  #settings: StoredSettings;
  #definitionBytes: number;
  #hasStaged = false;
  #open: Transaction | undefined;

  constructor(folder: DataFolder, clock: Clock, zones: Zones) {
    this.#folder = folder;
    this.#clock = clock;
    const { settings, bots, routines, grants } = folder.state.data;
    this.#settings = settings;
    this.newId = idMaker(clock, () => this.#latestIds());
    this.#definitionBytes = folder.stateFile.size();
    const sql: SqlWriter = {
      select: (text, ...values) => folder.database.select(text, ...values),
      run: (text, ...values) => folder.database.run(text, ...values),
    };
    const definitions = <Row extends { id: string }>(
      name: DefinitionName,
      rows: readonly Row[],
    ): Definitions<Row> =>
      new Definitions(rows, (id, row, old, undo) =>
        this.#edit({ name, id, row, undo }, bytesOf(row) - bytesOf(old)),
      );
    this.#commit = {
      ...recordsIn(sql, {
        onChange: (name, id, row) => this.#open?.changes.push({ name, id, row }),
        onSpoiled: (name) => this.onSpoiled(name),
      }),
      bots: definitions('bots', bots),
      routines: definitions('routines', routines),
      grants: definitions('grants', grants),
      zones,
      sql,
      now: () => this.#open?.now ?? clock.now(),
      settings: () => this.#settings,
      setSettings: (next) => {
        const old = this.#settings;
        this.#edit({ name: 'settings', id: '', row: next, undo: () => (this.#settings = old) }, 0);
        this.#settings = next;
      },
      newId: this.newId,
      changed: (name) => changedIn(this.#transaction().changes)(name),
      changeCount: () => this.#transaction().changes.length,
      afterCommit: (effect) => void this.#transaction().effects.push(effect),
      attempt: (work) => this.#attempt(work),
      contain: (subject, work) => this.#contain(subject, work),
      rehearse: (work) => this.#rehearse(work),
    };
    this.stored = this.#commit;
  }

  /**
   * Makes all of `work` durable, or throws and changes nothing. It is synchronous from the first change to the fsync,
   * so nothing can read what is not on disk. With `noEdits`, an edit of state.json is refused so.
   */
  commit<Result>(work: (commit: Commit) => Result, noEdits?: Refusal): Committed<Result> {
    const { state } = this.#folder;
    const saved = state.data;
    const open: Transaction = (this.#open = { now: this.#clock.now(), changes: [], effects: [], noEdits });
    try {
      let count: number | undefined;
      const result = this.#attempt(() => {
        const made = work(this.#commit);
        if (open.changes.length > 0) count = this.#stage();
        return made;
      });
      if (count) this.#folder.noteCommit(count);
      return {
        result,
        changed: changedIn(open.changes),
        effects: open.effects,
        wrote: open.changes.length > 0,
      };
    } catch (error) {
      state.data = saved;
      throw error;
    } finally {
      this.#open = undefined;
      if (this.#hasStaged) this.#settle();
    }
  }

  /** Does `work` as a commit would, and undoes it. */
  rehearse<Result>(work: (commit: Commit) => Result): { result: Result; wrote: boolean } {
    return this.commit((commit) => commit.rehearse(() => work(commit))).result;
  }

  /**
   * A copy of the bots, routines and grants, with the same limits and no history, that keeps what is done to it to
   * itself. Unlike a rehearsal it holds up no commit, so work on it can take its time.
   */
  scratchCopy(): Commit {
    const { bots, routines, grants } = this.#commit;
    const now = this.#clock.now();
    let bytes = this.#definitionBytes;
    const copyOf = <Row extends { id: string }>(table: Definitions<Row>): Definitions<Row> =>
      new Definitions(table.all(), (_id, row, old) => {
        const growth = bytesOf(row) - bytesOf(old);
        requireRoom(bytes, growth);
        bytes += growth;
      });
    const sql = { select: () => [], run() {} };
    return {
      ...this.#commit,
      ...recordsIn(sql),
      sql,
      bots: copyOf(bots),
      routines: copyOf(routines),
      grants: copyOf(grants),
      now: () => now,
      afterCommit() {},
    };
  }

  /** For output, the search index and old history, which nothing waits for: no fsync, and no announcement. */
  writeAside<Result>(work: (tables: Pick<Commit, 'sql' | TableName>) => Result): Result {
    return this.#folder.database.transactUnsynced(() => work(this.#commit));
  }

  #transaction(): Transaction {
    if (!this.#open) throw new Error('Only a commit can write.');
    return this.#open;
  }

  #contain(subject: string, work: () => void): void {
    try {
      this.#attempt(work);
    } catch (error) {
      if (isStorageFault(error) || !this.onFault) throw error;
      this.onFault(subject, error);
    }
  }

  #attempt<Result>(work: () => Result): Result {
    const { changes, effects } = this.#transaction();
    const [changeCount, effectCount, bytes] = [changes.length, effects.length, this.#definitionBytes];
    try {
      const { database } = this.#folder;
      return database.transact(work, () =>
        changes.length > 0 ? database.commitWrites() : database.run('COMMIT'),
      );
    } catch (error) {
      for (const { undo } of changes.splice(changeCount).reverse()) undo?.();
      effects.length = effectCount;
      this.#definitionBytes = bytes;
      throw error;
    }
  }

  #rehearse<Result>(work: () => Result): { result: Result; wrote: boolean } {
    const { changes } = this.#transaction();
    const before = changes.length;
    let outcome: { result: Result; wrote: boolean } | undefined;
    try {
      return this.#attempt(() => {
        outcome = { result: work(), wrote: changes.length > before };
        throw REHEARSED;
      });
    } catch (error) {
      if (error !== REHEARSED || !outcome) throw error;
      return outcome;
    }
  }

  #edit(change: Change, growth: number): void {
    const { changes, noEdits } = this.#transaction();
    if (noEdits) throw noEdits;
    requireRoom(this.#definitionBytes, growth);
    this.#definitionBytes += growth;
    changes.push(change);
  }

  /** The last step of a commit that changed something. Gives the commit's number. */
  #stage(): number {
    const commit = this.#commit;
    const { state } = this.#folder;
    if (this.#transaction().changes.some(({ undo }) => undo)) {
      const [bots, routines, grants] = [commit.bots.all(), commit.routines.all(), commit.grants.all()];
      state.data = { revision: state.data.revision + 1, settings: this.#settings, bots, routines, grants };
      this.#hasStaged = true;
      try {
        state.write();
      } catch (cause) {
        throw new CannotEdit(messageOf(cause), { cause });
      }
    }
    const known = folderStateOf(commit);
    const latestClock = Math.max(commit.now(), known.latestClock ?? 0);
    const commits = (known.commits ?? 0) + 1;
    commit.folder.put({ ...known, revision: state.data.revision, commits, latestClock });
    return commits;
  }

  #settle(): void {
    try {
      this.#folder.stateFile.settle(this.#folder.state.data.revision);
      this.#hasStaged = false;
    } catch {
      // What was committed holds all the same: the next commit tries again, and so does a start.
    }
  }

  #latestIds(): string[] {
    const { bots, routines, grants, runs, messages, actions, firings, notices, outbox } = this.#commit;
    return [
      ...[bots, routines, grants].flatMap((table) => table.all().at(-1)?.id ?? []),
      ...[runs, messages, actions, firings, notices, outbox].flatMap((table) =>
        table.ids('true ORDER BY id DESC LIMIT 1'),
      ),
    ];
  }
}
