/**
 * Brings a data folder of an older format to the present one. This folder holds the only code that knows an older one.
 *
 * The old files are only read. They are copied aside, the new database is built beside them, and the new state is
 * staged. Renaming the database into place is the one commit point; the start then finishes it as it would any commit.
 */
import { constants, copyFileSync, existsSync, mkdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { messageOf, Refusal } from '../../../src-shared/errors.ts';
import { DEFAULT_SETTINGS } from '../../../src-shared/settings.ts';
import { PRIVATE_FOLDER } from '../../host/data-folder.ts';
import { buildDatabase, isDamage } from '../database.ts';
import {
  asidePath,
  DATABASE_FILE,
  LAST_COMMIT_FILE,
  refuseNewer,
  removeDatabase,
  rename,
  STATE_COPY,
  STATE_FILE,
  syncFile,
  syncFolder,
} from '../files.ts';
import { FORMAT } from '../shapes.ts';
import { EMPTY_STATE, formatInHead, StateFile } from '../state-file.ts';
import { convertFormat1 } from './format-1.ts';

const OLD_FILES = [STATE_FILE, STATE_COPY, DATABASE_FILE, `${DATABASE_FILE}-wal`];
/** An upgrade deletes nothing, so the limit on history starts this far above what the folder holds, for the search index. */
const ROOM = { megabytes: 1024, times: 1.25 };

/** 0 for one that is missing or empty, and undefined for one that is damaged. */
function databaseFormat(path: string): number | undefined {
  if (!existsSync(path)) return 0;
  try {
    // Closing it moves what a killed Routines left in the write-ahead log into the file.
    using database = new DatabaseSync(path);
    return Number(database.prepare('PRAGMA user_version').get()?.user_version);
  } catch (error) {
    if (isDamage(error)) return undefined;
    throw error;
  }
}

function copyFiles(home: string, names: string[], folder: string): void {
  mkdirSync(folder, { mode: PRIVATE_FOLDER });
  for (const name of names) {
    copyFileSync(join(home, name), join(folder, name), constants.COPYFILE_FICLONE);
    syncFile(join(folder, name));
  }
  syncFolder(folder);
}

function megabytesOf(paths: string[]): number {
  return Math.ceil(paths.reduce((bytes, path) => bytes + statSync(path).size, 0) / 2 ** 20);
}

function upgrade(home: string, keepsState: boolean): string {
  const [path, built, copy] = [
    join(home, DATABASE_FILE),
    join(home, `${DATABASE_FILE}.new`),
    join(home, 'format-1.partial'),
  ];
  const stateFile = new StateFile(home);
  const clearAway = (): void => {
    rmSync(copy, { recursive: true, force: true });
    removeDatabase(built);
    stateFile.settle(undefined);
  };
  clearAway();
  const kept = existsSync(join(home, 'format-1'))
    ? asidePath(join(home, 'format-1'), 'again')
    : join(home, 'format-1');
  const names = OLD_FILES.filter((name) => existsSync(join(home, name)));
  const oldSize = megabytesOf(names.map((name) => join(home, name)));
  try {
    copyFiles(home, names, copy);
    const state =
      buildDatabase(built, (sql) => convertFormat1(home, sql, { kept, keepsState })) ?? EMPTY_STATE;
    const historyMegabytes = Math.max(
      DEFAULT_SETTINGS.historyMegabytes,
      Math.ceil(Math.max(oldSize, megabytesOf([built])) * ROOM.times) + ROOM.megabytes,
    );
    if (!keepsState)
      stateFile.write({ ...state, revision: 1, settings: { ...state.settings, historyMegabytes } });
    // Left by an earlier upgrade, if the owner has gone back since.
    rmSync(join(home, LAST_COMMIT_FILE), { force: true });
    rename(copy, kept);
    syncFolder(home);
  } catch (error) {
    clearAway();
    if (error instanceof Refusal) throw error;
    throw new Refusal(
      'storage',
      `Routines could not upgrade its data folder ${home} (${messageOf(error)}), and has changed nothing. The folder must be writable, with about ${3 * oldSize} MiB free. Then start Routines again.`,
    );
  }
  for (const part of ['-wal', '-shm']) rmSync(path + part, { force: true });
  rename(built, path);
  syncFolder(home);
  return kept;
}

/** Refuses a folder that is newer, or whose two files cannot go together. */
export function requireKnownFormats(
  home: string,
  databaseFormatOf: (path: string) => number | undefined,
): { state: number | undefined; database: number | undefined } {
  const [statePath, path] = [join(home, STATE_FILE), join(home, DATABASE_FILE)];
  const own = formatInHead(statePath);
  const state = own ?? formatInHead(join(home, STATE_COPY));
  refuseNewer(statePath, state ?? 0);
  const database = databaseFormatOf(path);
  refuseNewer(path, database ?? 0);
  if (own === 1 && database === FORMAT && !existsSync(`${statePath}.r1`)) {
    throw new Refusal(
      'storage',
      `${statePath} has format 1, and ${path} beside it has format ${FORMAT}, so they are not from the same time. Both were left untouched. Put the ${DATABASE_FILE} of the same backup beside it, or move ${DATABASE_FILE} away to start with no history.`,
    );
  }
  return { state, database };
}

/** Gives the folder in which the old files are kept, if there was anything to upgrade. A newer format is refused. */
export function upgradeFolder(home: string): string | undefined {
  const { state, database } = requireKnownFormats(home, databaseFormat);
  return database !== FORMAT && (database === 1 || state === 1) ? upgrade(home, state === FORMAT) : undefined;
}
