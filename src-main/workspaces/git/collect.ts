/** Turns what is in a copy into one commit on its base, in the owner's repository. */
import { rm } from 'node:fs/promises';
import type { Collected, Copy } from '../copies.ts';
import { commitTree, heldFor, hold } from './branches.ts';
import { type Notes, workTreeOf, writeNotes } from './copy-notes.ts';
import { changedFiles } from './diff.ts';
import { statOf, toText } from './files.ts';
import { bringBack, messagesUpTo, readOwnCommits } from './own-commits.ts';
import type { Repository } from './owners-repository.ts';
import { writePrivateGit } from './private-git.ts';
import { addFiles, putAwayNested, stage } from './stage.ts';
import { lookAgain, worthForcing } from './untracked.ts';

export async function lastCollected(repository: Repository, copy: Copy): Promise<Collected> {
  const head = (await heldFor(repository, copy)).last?.commit;
  return { head, files: head ? await changedFiles(repository, copy.base, head) : [], ignored: [] };
}

/** The copy's `.git` must have been taken out. One with changes gets a new one, which is at their commit. */
export async function collect(
  repository: Repository,
  copy: Copy,
  known: Notes,
  subject: string,
): Promise<Collected> {
  const workTree = workTreeOf(copy);
  const writeTree = async (): Promise<string> =>
    (await repository.git(['write-tree'], { tree: workTree })).trim();
  const [held, own] = await Promise.all([heldFor(repository, copy), readOwnCommits(copy)]);
  const start = held.last?.commit ?? copy.base;
  await rm(`${workTree.index}.lock`, { force: true });
  if (!(await statOf(workTree.index))) await repository.git(['read-tree', start], { tree: workTree });

  await stage(repository, copy, known);
  let [tree, tip] = [await writeTree(), own.head ?? held.last?.commit];
  if (own.others.length > 0 && (await changedFiles(repository, start, tree)).length === 0) {
    tip = (await bringBack(repository, copy, own, start)) ?? tip;
    await stage(repository, copy, known);
    tree = await writeTree();
  }

  let [files, notes] = await Promise.all([
    changedFiles(repository, copy.base, tree),
    lookAgain(repository, copy, known),
  ]);
  const forced = new Set(notes.forced.map(toText));
  const more = files.every(({ path }) => forced.has(path)) ? worthForcing(notes) : [];
  if (more.length > 0) {
    notes = { ...notes, forced: [...notes.forced, ...more] };
    await writeNotes(copy, notes);
    await addFiles(repository, workTree, more);
    tree = await writeTree();
    [files, notes] = await Promise.all([
      changedFiles(repository, copy.base, tree),
      lookAgain(repository, copy, notes),
    ]);
  }
  // What can only be named still gets a commit, an empty one, so that the copy waits for review.
  if (files.length === 0 && notes.written.length === 0) return { files, ignored: [] };

  const commit = async (): Promise<string> => {
    if (held.last?.tree === tree) return held.last.commit;
    return commitTree(repository, copy, tree, [
      subject,
      ...(tip ? await messagesUpTo(repository, copy, tip) : []),
    ]);
  };
  const [head] = await Promise.all([
    commit(),
    putAwayNested(repository, copy, tree, notes),
    writeNotes(copy, notes),
  ]);
  await hold(repository, copy, head, held);
  await writePrivateGit(repository, workTree, head, copy.branch);
  return { head, files, ignored: notes.written.map(toText) };
}
