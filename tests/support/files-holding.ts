import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';

/** The files under `folder` that have `text` among their bytes. */
export function filesHolding(folder: string, text: string): string[] {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name))
    .filter((path) => {
      try {
        return readFileSync(path).includes(text);
      } catch (error: any) {
        if (error.code === 'ENOENT') return false;
        throw error;
      }
    })
    .map((path) => relative(folder, path));
}
