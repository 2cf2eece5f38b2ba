/** Puts the files into a new copy: the commit's, the submodules' and those that `.worktreeinclude` names. */
import { constants } from 'node:fs';
import { copyFile, readlink, symlink } from 'node:fs/promises';
import { availableParallelism, loadavg } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import {
  below,
  endedByNul,
  type GitPath,
  inBatches,
  makeWayTo,
  obstacleTo,
  splitAtNul,
  statOf,
  toText,
} from './files.ts';
import {
  findRepository,
  parseEntry,
  type Repository,
  SUBMODULE,
  type WorkTree,
} from './owners-repository.ts';
import { writePrivateGit } from './private-git.ts';

const INCLUDE_FILE = '.worktreeinclude';
const MOST_WRITERS = 4;

/** Gives its submodules. Each is filled from the owner's, if that is checked out and has the commit, else left empty. */
export async function checkOut(
  repository: Repository,
  tree: WorkTree,
  commit: string,
  branch?: string,
): Promise<GitPath[]> {
  // Several are faster only where they have cores to themselves.
  const idleCores = Math.round(availableParallelism() - (loadavg()[0] ?? 0));
  const writers = String(Math.max(1, Math.min(MOST_WRITERS, idleCores)));
  await repository.git(['read-tree', '--reset', '-u', commit], {
    tree,
    settings: [['checkout.workers', writers]],
  });
  const [listed] = await Promise.all([
    repository.list(['ls-files', '-z', '--stage'], { tree }),
    writePrivateGit(repository, tree, commit, branch),
  ]);
  const submodules = listed.filter((line) => line.startsWith(SUBMODULE)).map(parseEntry);
  for (const [number, [path, { id }]] of submodules.entries()) {
    const inner = await findRepository(repository.programs, join(repository.found.top, toText(path)));
    if (typeof inner === 'string' || inner.found.prefix !== '' || !(await inner.commitOf(id))) continue;
    if ((await obstacleTo(tree.top, `${path}/`)) === undefined)
      await checkOut(inner, { top: join(tree.top, toText(path)), index: `${tree.index}-${number}` }, id);
  }
  return submodules.map(([path]) => path);
}

async function copyIn(from: string, to: string, path: GitPath): Promise<GitPath[]> {
  const [source, target] = [below(from, path), below(to, path)];
  const found = await statOf(source);
  if (!found || found.isDirectory() || !(await makeWayTo(to, path)) || (await statOf(target))) return [];
  if (found.isSymbolicLink()) {
    const link = await readlink(source);
    const full = resolve(dirname(source.toString()), link);
    await symlink(relative(from, full).startsWith('..') ? full : link, target);
  } else await copyFile(source, target, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
  return [path];
}

/** Gives what was copied: the owner's files that both match and are ignored. */
export async function copyIncluded(repository: Repository, folder: string, top: string): Promise<GitPath[]> {
  const owners = repository.found.top;
  if (!(await statOf(join(owners, INCLUDE_FILE))) && !(await statOf(join(folder, INCLUDE_FILE)))) return [];
  const named = await repository.list([
    'ls-files',
    '-z',
    '--others',
    '--ignored',
    `--exclude-per-directory=${INCLUDE_FILE}`,
  ]);
  // With `./`, a name that begins with a colon is no magic word.
  const input = endedByNul(named.map((path) => `./${path}`));
  const { output } = await repository.attempt(['check-ignore', '-z', '--stdin', '--no-index'], { input });
  return (await inBatches(splitAtNul(output), (path) => copyIn(owners, top, path.slice(2)))).flat();
}
