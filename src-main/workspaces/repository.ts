import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The top of the git repository that holds this full path, if one does. It asks no git, so that a commit can call it. */
export function repositoryAround(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : repositoryAround(dirname(folder));
}
