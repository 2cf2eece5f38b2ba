import { existsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The top of the git repository that holds this full path, if one does. It asks no git, so that a commit can call it. */
export function repositoryAround(folder: string): string | undefined {
  const git = join(folder, '.git');
  // An empty folder of that name is a sandbox's placeholder.
  if (existsSync(join(git, 'HEAD')) || (existsSync(git) && statSync(git).isFile())) return folder;
  return dirname(folder) === folder ? undefined : repositoryAround(dirname(folder));
}
