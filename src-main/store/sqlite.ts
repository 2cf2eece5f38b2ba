import { closeSync, openSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import { PRIVATE_FILE } from '../host/data-folder.ts';

const BUSY = 5;
const CORRUPT = 11;
const NOT_A_DATABASE = 26;

/** SQLite would create the file readable by all. Its side files copy the mode of this one. */
export function openPrivateDatabase(path: string): DatabaseSync {
  try {
    // Only ever a new file: closing any descriptor of an existing one would drop this process's locks on it.
    closeSync(openSync(path, 'wx', PRIVATE_FILE));
  } catch (error) {
    if (!(error instanceof Error && 'code' in error && error.code === 'EEXIST')) throw error;
  }
  return new DatabaseSync(path);
}

function primaryCode(error: unknown): number | undefined {
  return error instanceof Error && 'errcode' in error ? Number(error.errcode) & 0xff : undefined;
}

export function isBusy(error: unknown): boolean {
  return primaryCode(error) === BUSY;
}

export function isDamage(error: unknown): boolean {
  return primaryCode(error) === CORRUPT || primaryCode(error) === NOT_A_DATABASE;
}
