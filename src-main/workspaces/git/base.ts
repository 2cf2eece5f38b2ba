/** The commit that a copy begins from. */
import { Refusal } from '../../../src-shared/errors.ts';
import { toText } from './files.ts';
import type { Repository } from './owners-repository.ts';

const FETCH =
  'fetch --quiet --no-tags --no-prune --no-write-fetch-head --no-recurse-submodules --refmap= --'.split(' ');

async function fetchIfRemote(repository: Repository, base: string): Promise<void> {
  const name = base.replace(/[~^].*/, '');
  const known = await repository.attempt([
    'rev-parse',
    '-q',
    '--verify',
    '--symbolic-full-name',
    '--end-of-options',
    name,
  ]);
  // A branch that was never fetched is not known yet.
  const ref = toText(known.output).trim() || `refs/remotes/${name.replace(/^(refs\/)?remotes\//, '')}`;
  const remote = [...repository.found.config.keys()]
    .flatMap((key) => /^remote\.(.+)\.url$/.exec(key)?.[1] ?? [])
    .sort((a, b) => b.length - a.length)
    .find((one) => ref.startsWith(`refs/remotes/${one}/`));
  if (remote === undefined) return;
  const branch = ref.slice(`refs/remotes/${remote}/`.length);
  if (/[*:]/.test(branch)) return;
  const args = [...FETCH, remote, `+${branch === 'HEAD' ? '' : 'refs/heads/'}${branch}:${ref}`];
  // Of two runs that fetch at once, one finds the ref changed under it.
  if ((await repository.attempt(args)).code === 0) return;
  const { code, complaint } = await repository.attempt(args);
  if (code === 0) return;
  const fix = `See that “git fetch ${remote} ${branch}” works in ${repository.found.top} without asking anything, or choose another base.`;
  throw new Refusal('unreachable', `${base} could not be fetched. ${fix} Git says: ${complaint}`);
}

export async function baseCommit(repository: Repository, base: string | null): Promise<string> {
  if (base !== null) await fetchIfRemote(repository, base);
  const commit = await repository.commitOf(base ?? 'HEAD');
  if (commit) return commit;
  const { top } = repository.found;
  throw new Refusal(
    'not_found',
    base === null
      ? `${top} has no commit yet, and a worktree begins from one. Commit something, or let the routine work in the folder itself.`
      : `${top} has no branch, tag or commit “${base}”. Choose another base for the routine.`,
  );
}
