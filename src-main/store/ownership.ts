import { chmodSync, mkdirSync, statSync, truncateSync, watch } from 'node:fs';
import { basename, join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { Refusal } from '../../src-shared/errors.ts';
import { PRIVATE_FOLDER } from '../host/data-folder.ts';
import { createPrivately, isBusy, isDamage } from './database.ts';

export const LOCK_FILE = 'owner.lock';

/** Two programs that start at the same moment can each get in the other's way once. This lets one win. */
const CONTEST_MS = 200;

/**
 * Makes this process the folder's one owner, and returns a function that gives it up.
 *
 * The lock is SQLite's on an empty database, because that is a kernel file lock on all three systems: it ends with its
 * process, however that ends, so there is no stale lock to judge by pid or age.
 */
export function ownDataFolder(home: string): () => void {
  mkdirSync(home, { recursive: true, mode: PRIVATE_FOLDER });
  const path = join(home, LOCK_FILE);
  createPrivately(path);
  const lock = new DatabaseSync(path);
  try {
    lock.exec(`PRAGMA busy_timeout = ${CONTEST_MS}; PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE`);
    // Only ever takes rights away: a folder that the owner made read-only stays so.
    const { mode } = statSync(home);
    if (mode & 0o077) chmodSync(home, mode & PRIVATE_FOLDER);
  } catch (error) {
    lock.close();
    if (isDamage(error)) {
      truncateSync(path);
      return ownDataFolder(home);
    }
    if (!isBusy(error)) throw error;
    throw new Refusal(
      'conflict',
      `Routines is already running on ${home}. Quit that app or daemon first, or set ROUTINES_HOME to another folder.`,
    );
  }
  return () => void (lock.isOpen && lock.close());
}

/** Time for whatever is deleting the folder to finish, and less than another Routines takes to start. */
const AFTER_DELETION_MS = 50;

/**
 * Deleting the lock frees the folder for another owner, so it is best taken again at once. Every commit checks it too,
 * so a watch that the system refuses or loses costs only time. Returns a function that stops watching.
 */
export function onDeleted(home: string, names: string[], listener: () => void): () => void {
  const watched = new Set([...names, basename(home)]);
  try {
    const watcher = watch(home, { persistent: false }, (event, name) => {
      if (event === 'rename' && watched.has(name ?? '')) setTimeout(listener, AFTER_DELETION_MS).unref();
    }).on('error', () => {});
    return () => watcher.close();
  } catch {
    return () => {};
  }
}
