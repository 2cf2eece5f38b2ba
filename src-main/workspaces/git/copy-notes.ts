/** What Routines keeps about a copy, in a folder beside it that no confined agent can write. */
import { join } from 'node:path';
import { z } from 'zod';
import type { Copy } from '../copies.ts';
import { readJson, statOf, writeJson } from './files.ts';
import type { WorkTree } from './owners-repository.ts';

const paths = z.array(z.string());

const notesSchema = z.object({
  isReady: z.boolean(),
  isChecking: z.boolean(),
  submodules: paths,
  /** By `.worktreeinclude`. These never go into a commit. */
  included: paths,
  /** The untracked files that were there before the first turn. */
  given: paths,
  /** Those that a turn has written, and those of them that went into the commit although git ignores them. */
  written: paths,
  forced: paths,
  /** How each untracked file stood at the last look. */
  stamps: z.array(z.tuple([z.string(), z.string()])),
});

export type Notes = z.output<typeof notesSchema>;

export function beside({ top }: Copy, ...names: string[]): string {
  return join(`${top}.notes`, ...names);
}

export function workTreeOf(copy: Copy): WorkTree {
  return { top: copy.top, index: beside(copy, 'index') };
}

/** Undefined if the copy is half made, half removed or gone. */
export async function readNotes(copy: Copy): Promise<Notes | undefined> {
  if (!(await statOf(copy.top))?.isDirectory()) return undefined;
  return notesSchema.optional().parse(await readJson(beside(copy, 'notes.json')));
}

export function writeNotes(copy: Copy, notes: Notes): Promise<void> {
  return writeJson(beside(copy, 'notes.json'), notes);
}
