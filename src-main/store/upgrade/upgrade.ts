/**
 * Brings a data folder of an older format to the present one. This folder holds the only code that knows an older one.
 *
 * The old files are only read. They are copied aside, the new database is built beside them, and the new state is
 * staged. Renaming the database into place is the one commit point; the start then finishes it as it would any commit.
 */
import { constants, copyFileSync, existsSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { Refusal } from '../../../src-shared/errors.ts';
import { DEFAULT_SETTINGS } from '../../../src-shared/settings.ts';
import { PRIVATE_FOLDER } from '../../host/data-folder.ts';
import { Database, isDamage } from '../database.ts';
import {
  asidePath,
  DATABASE_FILE,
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
/** An upgrade deletes nothing, so the limit on history starts at least this far above what the folder holds. */
const ROOM_MEGABYTES = 1024;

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

function copyAside(home: string, folder: string): number {
  mkdirSync(folder, { mode: PRIVATE_FOLDER });
  let bytes = 0;
  for (const name of OLD_FILES.filter((each) => existsSync(join(home, each)))) {
    copyFileSync(join(home, name), join(folder, name), constants.COPYFILE_FICLONE);
    syncFile(join(folder, name));
    bytes += statSync(join(folder, name)).size;
  }
  syncFolder(folder);
  return bytes;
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
  try {
    const oldBytes = copyAside(home, copy);
    const database = new Database(built);
    let state;
    try {
      state = database.transact(() => convertFormat1(home, database, { kept, keepsState })) ?? EMPTY_STATE;
    } finally {
      database.close();
    }
    const megabytes = Math.ceil(Math.max(oldBytes, statSync(built).size) / 2 ** 20);
    const historyMegabytes = Math.max(DEFAULT_SETTINGS.historyMegabytes, megabytes + ROOM_MEGABYTES);
    if (!keepsState)
      stateFile.write({ ...state, revision: 1, settings: { ...state.settings, historyMegabytes } });
    syncFile(built);
    rename(copy, kept);
    syncFolder(home);
  } catch (error) {
    clearAway();
    throw error;
  }
  for (const part of ['-wal', '-shm']) rmSync(path + part, { force: true });
  rename(built, path);
  syncFolder(home);
  return kept;
}

/** Gives the folder in which the old files are kept, if there was anything to upgrade. A newer format is refused. */
export function upgradeFolder(home: string): string | undefined {
  const [statePath, path] = [join(home, STATE_FILE), join(home, DATABASE_FILE)];
  const stateFormat = formatInHead(statePath) ?? formatInHead(join(home, STATE_COPY));
  refuseNewer(statePath, stateFormat ?? 0);
  const format = databaseFormat(path);
  refuseNewer(path, format ?? 0);
  if (format !== FORMAT)
    return format === 1 || stateFormat === 1 ? upgrade(home, stateFormat === FORMAT) : undefined;

  const isStaged = readdirSync(home).some((name) => name.startsWith(`${STATE_FILE}.r`));
  if (formatInHead(statePath) !== 1 || isStaged) return undefined;
  throw new Refusal(
    'storage',
    `${statePath} has format 1, and ${path} beside it has format ${FORMAT}, so they are not from the same time. Both were left untouched. Put the ${DATABASE_FILE} of the same backup beside it, or move ${DATABASE_FILE} away to start with no history.`,
  );
}
