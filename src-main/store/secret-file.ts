/** secrets.json: the values that no keychain holds. Nothing else in the data folder has a secret's value. */
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { PRIVATE_FILE } from '../host/data-folder.ts';
import { asidePath, rename, syncFolder } from './files.ts';
import type { Damage } from './shapes.ts';
import { readJson } from './state-file.ts';

export const SECRET_FILE = 'secrets.json';

const shape = z.record(
  z.string(),
  z.object({
    value: z.string(),
    /** It was stored by something that could not wait for the keychain, and goes there if there is one. */
    moves: z.boolean().optional(),
  }),
);

type Entries = z.output<typeof shape>;

/** A value, and the key under which the keychain or the file has it. */
export interface KeptValue {
  key: string;
  value: string;
}

/** Undefined for one that is missing or damaged. */
export function readSecretFile(path: string): Entries | undefined {
  return shape.safeParse(readJson(path)).data;
}

export class SecretFile {
  readonly path: string;
  /** What reading found. */
  readonly damage: Damage | undefined;
  readonly #home: string;
  #entries: Entries;

  constructor(home: string) {
    this.#home = home;
    this.path = join(home, SECRET_FILE);
    const entries = readSecretFile(this.path);
    this.#entries = entries ?? {};
    if (entries || !existsSync(this.path)) return;
    const aside = asidePath(this.path);
    rename(this.path, aside);
    this.damage = {
      summary: 'Your secrets could not be read',
      body: `Set them and the channels’ addresses again, or quit, mend the file and put it back. It is kept as ${aside}.`,
    };
  }

  get entries(): Readonly<Entries> {
    return this.#entries;
  }

  get isGone(): boolean {
    return Object.keys(this.#entries).length > 0 && !existsSync(this.path);
  }

  put(values: readonly KeptValue[], { moves }: { moves: boolean }): void {
    const added = values.map(({ key, value }) => [key, moves ? { value, moves } : { value }]);
    this.#write({ ...this.#entries, ...Object.fromEntries(added) });
  }

  remove(keys: readonly string[]): void {
    if (!keys.some((key) => key in this.#entries)) return;
    this.#write(Object.fromEntries(Object.entries(this.#entries).filter(([key]) => !keys.includes(key))));
  }

  writeAgain(): void {
    this.#write(this.#entries);
  }

  #write(entries: Entries): void {
    const staged = `${this.path}.new`;
    try {
      if (Object.keys(entries).length === 0) rmSync(this.path, { force: true });
      else {
        writeFileSync(staged, `${JSON.stringify(entries, null, 2)}\n`, { mode: PRIVATE_FILE, flush: true });
        rename(staged, this.path);
      }
      syncFolder(this.#home);
      this.#entries = entries;
    } finally {
      rmSync(staged, { force: true });
    }
  }
}
