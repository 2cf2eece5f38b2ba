import { chmodSync, mkdirSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../../src-shared/errors.ts';
import { PRIVATE_FOLDER } from '../host/data-folder.ts';
import { isBusy, isDamage, openPrivateDatabase } from './sqlite.ts';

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
  const path = join(home, 'owner.lock');
  const lock = openPrivateDatabase(path);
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
  return () => lock.close();
}
