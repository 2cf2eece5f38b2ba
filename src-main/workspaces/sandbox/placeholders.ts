/**
 * Linux can guard only what exists, so a placeholder stands in for what does not. Taking one away lifts its guard in
 * every sandbox, so it stays until the last has ended. All is synchronous, so that no two sandboxes come between each other.
 */
import { lstatSync, mkdirSync, readFileSync, renameSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import type { Guard } from './guards.ts';

export type Placeholder = Required<Pick<Guard, 'path' | 'placeholder'>>;

const standing = new Map<string, Placeholder & { users: number }>();

/** What somebody has put there is never deleted. */
export function removePlaceholder({ path, placeholder }: Placeholder): void {
  try {
    if (placeholder === 'folder') rmdirSync(path);
    else if (placeholder === 'absence') renameSync(path, `${path}.blocked`);
    else if (lstatSync(path).isFile() && readFileSync(path, 'utf8') === placeholder.text) rmSync(path);
  } catch {
    // It is gone, or is no longer a placeholder.
  }
}

/** `record` is called before any is made. Gives the function that lets them go. */
export function holdPlaceholders(guards: Guard[], record: (held: Placeholder[]) => void): () => void {
  const held = new Map<string, Placeholder & { users: number }>();
  for (const { path, placeholder } of guards) {
    const known = standing.get(path);
    if (known) held.set(path, known);
    else if (placeholder && !lstatSync(path, { throwIfNoEntry: false }))
      held.set(path, { path, placeholder, users: 0 });
  }
  record([...held.values()]);
  for (const each of held.values()) {
    standing.set(each.path, each);
    each.users++;
    try {
      if (each.placeholder === 'folder') mkdirSync(each.path);
      else if (each.placeholder !== 'absence')
        writeFileSync(each.path, each.placeholder.text, { flag: 'wx' });
    } catch {
      // It is there already, or the folder cannot be written, by the agent either.
    }
  }
  return () => {
    for (const each of held.values()) {
      if (--each.users > 0) continue;
      standing.delete(each.path);
      removePlaceholder(each);
    }
  };
}
