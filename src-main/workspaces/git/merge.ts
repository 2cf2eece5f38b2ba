/** Works out, without changing any, what the owner's files are to become when a run's commit is merged into them. */
import { writeFile } from 'node:fs/promises';
import { join, resolve, sep } from 'node:path';
import { Refusal } from '../../../src-shared/errors.ts';
import { DIFF_TREE } from './diff.ts';
import { endedByNul, type GitPath, toText } from './files.ts';
import {
  type Difference,
  type Entry,
  parseDifferences,
  parseEntry,
  type Repository,
  SUBMODULE,
} from './owners-repository.ts';

export interface Merged {
  /** By path. Undefined for one that is to go. */
  results: Map<GitPath, Entry | undefined>;
  clashes: GitPath[];
}

function isSame(one: Entry | undefined, other: Entry | undefined): boolean {
  return one?.id === other?.id && one?.mode === other?.mode;
}

export function pathsOf(differences: Difference[]): GitPath[] {
  return [...new Set(differences.flatMap(({ from, path }) => [from, path]))];
}

/** Refuses those that cannot be written as files. */
export async function differencesOf(
  repository: Repository,
  base: string,
  head: string,
): Promise<Difference[]> {
  const differences = parseDifferences(await repository.git([...DIFF_TREE, '-z', '--raw', base, head, '--']));
  const { top, gitFolder, commonFolder, config } = repository.found;
  const refuse = (path: GitPath, why: string): never => {
    throw new Refusal(
      'conflict',
      `${toText(path)} ${why}, so nothing was changed. Accept as a branch instead.`,
    );
  };
  for (const { path, before, after } of differences)
    if (before?.mode === SUBMODULE || after?.mode === SUBMODULE) refuse(path, 'is a submodule');
  const folded = new Set<string>();
  for (const path of pathsOf(differences)) {
    const file = join(top, toText(path)).toLowerCase();
    if ([gitFolder, commonFolder].some((folder) => file.startsWith(resolve(folder).toLowerCase() + sep)))
      refuse(path, 'is in git’s own folder');
    if (folded.has(file) && config.get('core.ignorecase') === 'true')
      refuse(path, 'differs from another file only in case');
    folded.add(file);
  }
  return differences;
}

/** Undefined if they clash. */
async function mergeFile(
  repository: Repository,
  scratch: string,
  ours: Entry,
  base: Entry,
  theirs: Entry,
): Promise<Entry | undefined> {
  if (isSame(ours, base) || isSame(ours, theirs)) return theirs;
  if (isSame(theirs, base)) return ours;
  if (![ours, base, theirs].every(({ mode }) => mode.startsWith('100'))) return undefined;
  const mode = ours.mode === base.mode ? theirs.mode : ours.mode;
  if (ours.id === base.id || ours.id === theirs.id) return { mode, id: theirs.id };
  if (theirs.id === base.id) return { mode, id: ours.id };
  const files = await Promise.all(
    Object.entries({ ours, base, theirs }).map(async ([name, { id }]) => {
      await writeFile(join(scratch, name), await repository.git(['cat-file', 'blob', id]), 'latin1');
      return join(scratch, name);
    }),
  );
  const { code, output } = await repository.attempt(['merge-file', '--stdout', '--quiet', ...files]);
  if (code !== 0) return undefined;
  return {
    mode,
    id: (await repository.git(['hash-object', '-w', '--stdin', '--no-filters'], { input: output })).trim(),
  };
}

/** `present` are those of the paths at which the owner has a file or a link. */
export async function merge(
  repository: Repository,
  scratch: string,
  base: string,
  differences: Difference[],
  present: Set<GitPath>,
): Promise<Merged> {
  // Through an index, git reads the owner's files as it would commit them, with their filters and line endings.
  const tree = { top: repository.found.top, index: join(scratch, 'owners-index') };
  await repository.git(['read-tree', base], { tree });
  await repository.git(['update-index', '--add', '--replace', '-z', '--stdin'], {
    tree,
    input: endedByNul([...present]),
  });
  const entries = new Map((await repository.list(['ls-files', '-z', '--stage'], { tree })).map(parseEntry));
  const owners = (path: GitPath): Entry | undefined => (present.has(path) ? entries.get(path) : undefined);

  const { results, clashes }: Merged = { results: new Map(), clashes: [] };
  for (const { from, path, before, after } of differences) {
    const [old, there] = [owners(from), owners(path)];
    // Where the owner has made the same rename, their file is at the new path.
    const ours = old ?? there;
    let result = after;
    if (before && after && ours) result = await mergeFile(repository, scratch, ours, before, after);
    const isClash =
      before && after
        ? !ours || !result || (from !== path && old && there && !isSame(there, result))
        : ours && !isSame(ours, before ?? after);
    if (isClash) clashes.push(...new Set([from, path]));
    else {
      if (from !== path && old) results.set(from, undefined);
      if (!isSame(there, result)) results.set(path, result);
    }
  }
  return { results, clashes };
}
