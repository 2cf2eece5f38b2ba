import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PRIVATE_FILE, PRIVATE_FOLDER } from '../data-folder.ts';
import { type ProcessTree, processTreeSchema } from './process-table.ts';

function ignoringFaults<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/**
 * A small file for each process tree that is running, by which the next start ends it if Routines dies. They are apart
 * from the database, so that they cost no commit and outlast its loss. A note that cannot be written stops nothing:
 * an open turn's processes can still be found by their mark.
 */
export class ProcessNotes {
  readonly #folder: string;

  constructor(home: string) {
    this.#folder = join(home, 'running');
  }

  keep(id: string, tree: ProcessTree): void {
    ignoringFaults(() => mkdirSync(this.#folder, { mode: PRIVATE_FOLDER }));
    ignoringFaults(() => writeFileSync(join(this.#folder, id), JSON.stringify(tree), { mode: PRIVATE_FILE }));
  }

  forget(id: string): void {
    ignoringFaults(() => rmSync(join(this.#folder, id), { force: true }));
  }

  /** By the id that each was kept under. */
  all(): Map<string, ProcessTree> {
    const read = (id: string): ProcessTree =>
      ignoringFaults(() =>
        processTreeSchema.parse(JSON.parse(readFileSync(join(this.#folder, id), 'utf8'))),
      ) ?? { mark: id };
    return new Map((ignoringFaults(() => readdirSync(this.#folder)) ?? []).map((id) => [id, read(id)]));
  }
}
