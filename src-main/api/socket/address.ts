import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Where the owner of a data folder listens. */
export interface Address {
  path: string;
  /** Set where the system cannot keep other users away from `path`. */
  token?: string;
}

const recordIn = (home: string): string => join(home, 'socket.json');

/** Lets a client find the socket without the owner's environment, as under cron. */
export function recordAddress(home: string, address: Address): void {
  const draft = `${recordIn(home)}.tmp`;
  writeFileSync(draft, `${JSON.stringify(address)}\n`, { mode: 0o600 });
  renameSync(draft, recordIn(home));
}

export function forgetAddress(home: string): void {
  rmSync(recordIn(home), { force: true });
}

/** Undefined when no owner has left a record. One that a power cut has spoiled has no living owner either. */
export function recordedAddress(home: string): Address | undefined {
  let record: unknown;
  try {
    record = JSON.parse(readFileSync(recordIn(home), 'utf8'));
  } catch (error) {
    if (error instanceof SyntaxError || systemCode(error) === 'ENOENT') return undefined;
    throw error;
  }
  if (typeof record !== 'object' || record === null) return undefined;
  if (!('path' in record) || typeof record.path !== 'string') return undefined;
  const token = 'token' in record && typeof record.token === 'string' ? record.token : undefined;
  return { path: record.path, token };
}

export function systemCode(error: unknown): unknown {
  return error instanceof Error && 'code' in error ? error.code : undefined;
}
