import { closeSync, fsyncSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { SyncAdapter } from 'lowdb';
import stubbornFs from 'stubborn-fs';
import { PRIVATE_FILE } from '../host/data-folder.ts';
import type { State } from './state.ts';

/** On Windows a virus scanner or indexer can hold the file for a moment. */
const RENAME_PATIENCE_MS = 2000;

/** Records are never changed in place, so each is turned into text once, not at every commit. */
const lines = new WeakMap<object, string>();

function lineOf(row: object): string {
  let line = lines.get(row);
  if (line === undefined) lines.set(row, (line = JSON.stringify(row)));
  return line;
}

/** JSON with one record a line, which a person can read and mend. */
function serialize(state: State): string {
  const members = Object.entries(state).map(([key, value]) =>
    Array.isArray(value)
      ? `"${key}":[\n${value.map(lineOf).join(',\n')}\n]`
      : `"${key}":${JSON.stringify(value)}`,
  );
  return `{\n${members.join(',\n')}\n}\n`;
}

export function readJson(path: string): unknown {
  return JSON.parse(new TextDecoder().decode(readFileSync(path)));
}

/** Not `atomically` or `write-file-atomic`: on a full disk their single `writeSync` can rename a short file into place. */
function replaceFile(path: string, bytes: Buffer, flush: boolean): void {
  const temporary = `${path}.tmp`;
  try {
    writeFileSync(temporary, bytes, { mode: PRIVATE_FILE, flush });
    stubbornFs.retry.renameSync({ timeout: RENAME_PATIENCE_MS })(temporary, path);
  } catch (error) {
    stubbornFs.attempt.unlinkSync(temporary);
    throw error;
  }
}

/** A rename survives a power cut only once its folder is synced. Windows cannot open a folder, and journals it. */
function syncFolder(folder: string): void {
  if (process.platform === 'win32') return;
  const descriptor = openSync(folder, 'r');
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

export interface StateAdapter extends SyncAdapter<State> {
  /** The size of the last write. */
  readonly bytes: number;
  /** Brings the spare copy up to the last write. It is apart from `write` so that no turn waits for it. */
  keepCopy(): void;
}

/** lowdb's own adapters neither sync nor keep the file private. */
export class StateFile implements StateAdapter {
  bytes = 0;
  readonly #path: string;
  readonly #copyPath: string;
  #uncopied: Buffer | undefined;
  #loaded: State | null;

  /** `loaded` is what `loadState` made of the file, since lowdb would take any JSON on trust. */
  constructor(path: string, copyPath: string, loaded: State | null) {
    this.#path = path;
    this.#copyPath = copyPath;
    this.#loaded = loaded;
  }

  read(): State | null {
    return this.#loaded;
  }

  write(state: State): void {
    const bytes = Buffer.from(serialize(state));
    replaceFile(this.#path, bytes, true);
    syncFolder(dirname(this.#path));
    this.#loaded = state;
    this.bytes = bytes.length;
    this.#uncopied = bytes;
  }

  keepCopy(): void {
    if (this.#uncopied) replaceFile(this.#copyPath, this.#uncopied, false);
    this.#uncopied = undefined;
  }
}
