/** The commit of a run and the branch that names it. A branch that the owner has checked out or moved is theirs. */
import { Refusal } from '../../../src-shared/errors.ts';
import type { Copy } from '../copies.ts';
import { toBytes, toText } from './files.ts';
import type { Repository } from './owners-repository.ts';

const ROUTINES = { name: 'Routines', email: 'routines@localhost' };
const NAME_CHARS = 40;
const ID_CHARS = 6;
export const TRAILER = 'Routines-Run: ';

interface Tip {
  ref: string;
  commit: string;
  tree: string;
  /** It is this run's commit, as it was made. Amending or rebasing changes the committer. */
  isOurs: boolean;
  isCheckedOut: boolean;
}

export interface Held {
  branch: Tip | undefined;
  spare: Tip | undefined;
  /** What was last collected. */
  last: Tip | undefined;
}

/** Keeps the commit from being pruned while the branch is the owner's. */
function spareRef({ id }: Copy): string {
  return `refs/routines/${id}`;
}

export function identityIn({ found: { config } }: Repository): typeof ROUTINES {
  return {
    name: config.get('user.name') || ROUTINES.name,
    email: config.get('user.email') || ROUTINES.email,
  };
}

export async function branchFor(repository: Repository, name: string, id: string): Promise<string> {
  const words = name
    .toLowerCase()
    .normalize('NFKD')
    .replaceAll(/\p{M}/gu, '')
    .match(/[a-z\d]+/g) ?? ['run'];
  const last = `${words.join('-').slice(0, NAME_CHARS).replace(/-$/, '')}-${id.slice(-ID_CHARS)}`;
  // Git cannot have both a branch and a folder of branches by one name.
  return `routines${(await repository.commitOf('refs/heads/routines')) ? '-' : '/'}${last}`;
}

export async function heldFor(repository: Repository, copy: Copy): Promise<Held> {
  const fields = ['refname', 'objectname', 'tree', 'parent', 'committeremail', 'worktreepath', 'contents'];
  const format = `--format=${fields.map((field) => `%(${field})%00`).join('')}`;
  const refs = [`refs/heads/${copy.branch}`, spareRef(copy)];
  const records = toText(await repository.git(['for-each-ref', format, ...refs])).split('\0\n');
  const tips = records.map((record): Tip => {
    const [ref = '', commit = '', tree = '', parent, email, checkout, message = ''] = record.split('\0');
    const isOurs =
      parent === copy.base && email === `<${ROUTINES.email}>` && message.includes(TRAILER + copy.id);
    return { ref, commit, tree, isOurs, isCheckedOut: !!checkout };
  });
  const [branch, spare] = refs.map((ref) => tips.find((tip) => tip.ref === ref));
  return { branch, spare, last: [spare, branch].find((tip) => tip?.isOurs) };
}

export async function commitTree(
  repository: Repository,
  copy: Copy,
  tree: string,
  paragraphs: string[],
): Promise<string> {
  const { name, email } = identityIn(repository);
  const env = {
    GIT_AUTHOR_NAME: name,
    GIT_AUTHOR_EMAIL: email,
    GIT_COMMITTER_NAME: ROUTINES.name,
    GIT_COMMITTER_EMAIL: ROUTINES.email,
  };
  const input = toBytes(`${[...paragraphs, TRAILER + copy.id].join('\n\n').replaceAll('\0', '')}\n`);
  return (
    await repository.git(['commit-tree', '--no-gpg-sign', '-p', copy.base, tree], { env, input })
  ).trim();
}

export async function hold(
  repository: Repository,
  copy: Copy,
  head: string,
  { branch, spare }: Held,
): Promise<void> {
  const isFree = !branch || (branch.isOurs && !branch.isCheckedOut);
  if (branch?.commit !== head) {
    const args = ['update-ref', `refs/heads/${copy.branch}`, head, branch?.commit ?? ''];
    if (!isFree || (await repository.attempt(args)).code !== 0)
      return void (await repository.git(['update-ref', spareRef(copy), head]));
  }
  if (spare) await repository.git(['update-ref', '-d', spare.ref]);
}

export async function release(repository: Repository, copy: Copy, keepsBranch: boolean): Promise<void> {
  const { branch, spare } = await heldFor(repository, copy);
  if (!keepsBranch && branch?.isOurs && !branch.isCheckedOut)
    await repository.git(['update-ref', '-d', branch.ref, branch.commit]);
  if (spare) await repository.git(['update-ref', '-d', spare.ref]);
}

export async function makeBranch(repository: Repository, head: string, name: string): Promise<void> {
  await repository.requireCommit(head);
  const ref = `refs/heads/${name}`;
  if (/^(HEAD$|@$|-)/.test(name) || (await repository.attempt(['check-ref-format', ref])).code !== 0)
    throw new Refusal(
      'invalid_params',
      `Git allows no branch named “${name}”. Choose another name.`,
      'branch',
    );
  const now = await repository.commitOf(ref);
  if (now === head) return;
  const refuse = (why: string): Refusal =>
    new Refusal('conflict', `The branch “${name}” ${why} Choose another name, or rename that one.`, 'branch');
  if (now) throw refuse('exists already, and holds other work.');
  if (toText((await repository.attempt(['symbolic-ref', '-q', 'HEAD'])).output).trim() === ref)
    throw refuse('is checked out.');
  const { code, complaint } = await repository.attempt(['update-ref', ref, head, '']);
  if (code !== 0) throw refuse(`could not be made (${complaint}).`);
}
