import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { DATABASE_FILE } from '../../src-main/store/files.ts';

/** Holds the database's write lock, so that every commit fails. Returns the function that lets go. */
export function blockSaving(dataFolder: string): () => void {
  const database = new DatabaseSync(join(dataFolder, DATABASE_FILE), { timeout: 30_000 });
  database.exec('BEGIN IMMEDIATE');
  return () => database.close();
}
