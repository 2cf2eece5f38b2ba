/** What differs between two commits, the same whatever the owner has set for their own diffs. */
import type { ChangedFile } from '../../../src-shared/changes.ts';
import { LIMITS } from '../../../src-shared/limits.ts';
import { toText } from './files.ts';
import type { Repository } from './owners-repository.ts';
import type { Settings } from './programs.ts';

export const DIFF_TREE = 'diff-tree -r -M -l1000 --no-ext-diff --no-textconv --ignore-submodules=none'.split(
  ' ',
);
const settings: Settings = Object.entries({
  'core.quotePath': 'false',
  'core.attributesFile': '/dev/null',
  'diff.suppressBlankEmpty': 'false',
});
const HEADING = 'diff --git ';

export async function changedFiles(
  repository: Repository,
  base: string,
  head: string,
): Promise<ChangedFile[]> {
  const fields = (
    await repository.list([...DIFF_TREE, '-z', '--numstat', base, head, '--'], { settings })
  ).values();
  const next = (): string => toText(fields.next().value ?? '');
  return Array.from(fields, (line) => {
    const [added, removed, ...name] = line.split('\t');
    const names = name.join('\t') ? { path: toText(name.join('\t')) } : { from: next(), path: next() };
    return added === '-'
      ? { ...names, added: 0, removed: 0, binary: true }
      : { ...names, added: Number(added), removed: Number(removed) };
  });
}

/** Takes a patch in pieces, and keeps the part of each file for which there is still room. */
class Parts {
  /** For each file in turn, or undefined if it had no room. */
  readonly parts: (string | undefined)[] = [];
  #room: number = LIMITS.patchChars;
  #heading = '';
  #line = '';

  write(piece: string): void {
    const lines = piece.split('\n');
    const rest = lines.pop() ?? '';
    for (const line of lines) {
      this.#add(`${this.#line}${line}\n`);
      this.#line = '';
    }
    if (this.#line.length <= LIMITS.patchChars) this.#line += rest;
  }

  #add(line: string): void {
    // A file that became a link has two parts with one heading.
    if (line.startsWith(HEADING) && line !== this.#heading) {
      this.#room -= this.parts.at(-1)?.length ?? 0;
      this.#heading = line;
      this.parts.push('');
    }
    const part = this.parts.pop();
    this.parts.push(part !== undefined && part.length + line.length <= this.#room ? part + line : undefined);
  }
}

export async function patchOf(
  repository: Repository,
  base: string,
  head: string,
): Promise<{ patch: string; leftOut: string[] }> {
  await repository.requireCommit(head);
  const taken = new Parts();
  const args = [
    ...DIFF_TREE,
    '--patch',
    '--no-color',
    '--src-prefix=a/',
    '--dst-prefix=b/',
    base,
    head,
    '--',
  ];
  await repository.git(args, { settings, onOutput: (piece) => taken.write(piece) });
  const { parts } = taken;
  const files = parts.includes(undefined) ? await changedFiles(repository, base, head) : [];
  const leftOut = files.filter((_, at) => parts[at] === undefined).map(({ path }) => path);
  return { patch: toText(parts.join('')), leftOut };
}
