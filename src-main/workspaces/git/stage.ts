/** Makes Routines' index of a copy list its files. `git add` would enter nested repositories, and obey their configuration. */
import { randomUUID } from 'node:crypto';
import { mkdir, rename } from 'node:fs/promises';
import { Refusal } from '../../../src-shared/errors.ts';
import type { Copy } from '../copies.ts';
import { beside, type Notes, workTreeOf } from './copy-notes.ts';
import {
  below,
  endedByNul,
  type GitPath,
  hashOf,
  inBatches,
  parentsOf,
  splitAtNul,
  statOf,
  toText,
  unlessMissing,
} from './files.ts';
import { type Difference, parseDifferences, type Repository, SUBMODULE } from './owners-repository.ts';
import { isPlaceholder } from './placeholders.ts';

/** Out of the copy, where no git that the owner runs there will find it. False if it was not there. */
export async function putAway(copy: Copy, file: string | Buffer): Promise<boolean> {
  if (!(await statOf(file))) return false;
  await mkdir(beside(copy, 'away'), { recursive: true });
  await unlessMissing(rename(file, beside(copy, 'away', randomUUID())));
  return true;
}

export async function addFiles(repository: Repository, copy: Copy, paths: GitPath[]): Promise<void> {
  if (paths.length === 0) return;
  const call = { tree: workTreeOf(copy), input: endedByNul(paths) };
  await repository.git(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], call);
}

/** Git only warns of a folder that it may not read, and leaves out what is in it. */
async function listAll(repository: Repository, copy: Copy, args: string[]): Promise<string> {
  const tree = workTreeOf(copy);
  const { code, output, complaint } = await repository.attempt(args, { tree });
  if (code === 0 && !complaint) return output;
  await repository.programs.unlockFolder(copy.top);
  return repository.git(args, { tree });
}

async function fateOf(
  repository: Repository,
  copy: Copy,
  { path, before, after }: Difference,
): Promise<'gone' | 'changed' | 'same'> {
  if (!after) return 'gone';
  // A commit that was made in a submodule of the copy would be lost with it.
  if (after.mode === SUBMODULE) return before?.mode === SUBMODULE ? 'same' : 'gone';
  const file = below(copy.top, path);
  const found = await statOf(file);
  if (found?.isSymbolicLink()) return 'changed';
  if (!found?.isFile()) return 'gone';
  if (before?.mode !== after.mode) return 'changed';
  // One that was committed with the wrong line endings looks changed to git as soon as it is checked out.
  return (await hashOf(file, repository.found.hash, `blob ${found.size}\0`)) === before.id
    ? 'same'
    : 'changed';
}

async function newFiles(repository: Repository, copy: Copy): Promise<GitPath[]> {
  const paths = splitAtNul(
    await listAll(repository, copy, ['ls-files', '-z', '--others', '--exclude-standard']),
  );
  // Git lists a nested repository as its folder alone.
  const nested = paths.filter((path) => path.endsWith('/'));
  if (nested.length === 0) return paths;
  const moved = await inBatches(nested, (path) => putAway(copy, below(copy.top, `${path}.git`)));
  if (moved.includes(true)) return newFiles(repository, copy);
  throw new Refusal(
    'conflict',
    `Git cannot list ${toText(nested[0] ?? '')} in the copy. Delete that folder.`,
  );
}

export async function stage(repository: Repository, copy: Copy, notes: Notes): Promise<void> {
  const differences = parseDifferences(
    await listAll(repository, copy, ['diff-files', '-z', '--raw', '--ignore-submodules=dirty']),
  );
  const fates = await inBatches(differences, (difference) => fateOf(repository, copy, difference));
  const those = (fate: string): GitPath[] =>
    differences.filter((_, at) => fates[at] === fate).map(({ path }) => path);
  if (fates.includes('gone')) {
    const call = { tree: workTreeOf(copy), input: endedByNul(those('gone')) };
    await repository.git(['update-index', '--force-remove', '-z', '--stdin'], call);
  }
  const included = new Set(notes.included);
  const added = await inBatches(await newFiles(repository, copy), async (path) => {
    const found = await statOf(below(copy.top, path));
    return !found || included.has(path) || isPlaceholder(path, found) ? [] : [path];
  });
  await addFiles(repository, copy, [...those('changed'), ...added.flat()]);
}

/** Git's listings pass over a `.git` in a folder that has tracked files, and in a submodule. Call it after `stage`. */
export async function putAwayNested(repository: Repository, copy: Copy, notes: Notes): Promise<void> {
  const folders = new Set<GitPath>();
  const add = (path: GitPath): void => {
    if (!folders.has(path.slice(0, Math.max(0, path.lastIndexOf('/')))))
      for (const one of parentsOf(path)) folders.add(one);
  };
  for (const [path, { mode }] of await repository.entries(workTreeOf(copy)))
    add(mode === SUBMODULE ? `${path}/` : path);
  for (const [path] of notes.stamps)
    if (notes.submodules.some((one) => path.startsWith(`${one}/`))) add(path);
  await inBatches([...folders], (folder) => putAway(copy, below(copy.top, `${folder}/.git`)));
}
