import { readdir, rm } from 'node:fs/promises';
import { enableCompileCache, flushCompileCache } from 'node:module';
import { join } from 'node:path';
import { ownAppImage } from './app-image.ts';

/**
 * Has Node keep the compiled form of what is loaded from now on, for the next start.
 * Returns a function that saves it, and deletes what other versions of the app left.
 */
export function cacheCode(folder: string, version: string): () => Promise<void> {
  // Node goes by a file's path, and an AppImage's files are mounted somewhere new at each start.
  if (!ownAppImage()) enableCompileCache(join(folder, version));
  return async () => {
    flushCompileCache();
    const stale = (await readdir(folder).catch(() => [])).filter((name) => name !== version);
    await Promise.all(stale.map((name) => rm(join(folder, name), { recursive: true })));
  };
}
