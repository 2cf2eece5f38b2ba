/** Who wrote the files that no commit would hold: those that git ignores, and those inside submodules. */
import type { Copy } from '../copies.ts';
import { type Notes, workTreeOf } from './copy-notes.ts';
import {
  below,
  filesIn,
  type GitPath,
  hasCode,
  inBatches,
  obstacleTo,
  statOf,
  unlessMissing,
} from './files.ts';
import type { Repository } from './owners-repository.ts';
import { isPlaceholder } from './placeholders.ts';

/** Ignored files are reviewed like others if a run wrote nothing else, and no more than this. */
const MOST_FORCED = { files: 200, bytes: 20 * 2 ** 20 };

/** What tools make again by themselves. */
const CACHES = new Set(
  `node_modules bower_components .npm .pnpm-store .yarn .next .nuxt .svelte-kit .turbo .parcel-cache .vite .nyc_output
  .eslintcache .stylelintcache .venv venv __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox
  .coverage target .gradle .dart_tool .terraform .bundle .cache .ccache .DS_Store *.pyc *.tsbuildinfo *.egg-info`.split(
    /\s+/,
  ),
);

async function stampsOf(repository: Repository, copy: Copy, submodules: GitPath[]): Promise<Notes['stamps']> {
  const skipped = [...CACHES].map((name) => `--exclude=${name}`);
  const lists = [
    await repository.list(['ls-files', '-z', '--others', ...skipped], { tree: workTreeOf(copy) }),
  ];
  const skips = (name: string): boolean => name === '.git' || CACHES.has(name);
  for (const path of submodules)
    if ((await obstacleTo(copy.top, `${path}/`)) === undefined)
      lists.push((await unlessMissing(filesIn(copy.top, path, skips))) ?? []);
  const stamps = await inBatches(lists.flat(), async (path): Promise<Notes['stamps']> => {
    const found = await statOf(below(copy.top, path)).catch((error: unknown) => {
      if (!hasCode(error, 'EACCES', 'ENAMETOOLONG')) throw error;
    });
    return !found || isPlaceholder(path, found)
      ? []
      : [[path, `${found.size} ${found.mtimeMs} ${found.ino}`]];
  });
  return stamps.flat();
}

/** What has changed since the last look is a turn's work, unless a setup or a check was running. */
export async function lookAgain(repository: Repository, copy: Copy, notes: Notes): Promise<Notes> {
  const stamps = await stampsOf(repository, copy, notes.submodules);
  if (!notes.isReady) return { ...notes, stamps, given: stamps.map(([path]) => path) };
  const [before, earlier] = [new Map(notes.stamps), new Set(notes.written)];
  const written = stamps
    .filter(([path, stamp]) => earlier.has(path) || (!notes.isChecking && before.get(path) !== stamp))
    .map(([path]) => path);
  return { ...notes, stamps, written, isChecking: false };
}

/** Those of the written files that may go into the commit. None, if they are too many or too large. */
export function worthForcing({ written, given, included, submodules, stamps }: Notes): GitPath[] {
  const [notTheTurns, stampOf] = [new Set([...given, ...included]), new Map(stamps)];
  const paths = written.filter(
    (path) =>
      !notTheTurns.has(path) && !path.endsWith('/') && !submodules.some((one) => path.startsWith(`${one}/`)),
  );
  const bytes = paths.reduce((sum, path) => sum + Number.parseInt(stampOf.get(path) ?? '0'), 0);
  return paths.length <= MOST_FORCED.files && bytes <= MOST_FORCED.bytes ? paths : [];
}
