/** `edit: src/**` */
import { sep } from 'node:path';
import { NotUnderstood } from './shell-words.ts';

export interface EditRule {
  /** The folders before the first wildcard, as they are written. */
  start: string;
  glob: string;
}

export const WILDCARD = /[*?{}]/;

/** What git or an agent would later run or obey. Some disks ignore case, or a dot or a stream after a name. */
const SETTINGS =
  /(^|[\\/])(\.git|git~\d|\.gitconfig|\.gitmodules|\.githooks|\.husky|\.claude(\.json)?|\.mcp\.json|\.codex|\.gemini|\.agents|\.opencode|opencode\.jsonc?|\.config[\\/](git|opencode))[. ]*($|[\\/:])/i;

export function isAmongSettings(path: string): boolean {
  return SETTINGS.test(path);
}

/** Throws `NotUnderstood`. */
export function readEditRule(written: string): EditRule {
  const text = written.replaceAll(sep, '/');
  const names = text.split('/');
  const first = names.findIndex((name, at) => WILDCARD.test(name) || at === names.length - 1);
  const glob = names.slice(first).join('/');
  if (/^[!$%"']|^~[^/]|\\/.test(text)) throw new NotUnderstood('a path with quotes, a variable, “!” or “\\”');
  if (/(^|[/{,])\.{0,2}($|\/)|\.\.[,}]/.test(glob))
    throw new NotUnderstood('a folder by its name alone, or “..” after a wildcard');
  if (/[{}]/.test(glob.replaceAll(/\{[^{}]*,[^{}]*\}/g, '')))
    throw new NotUnderstood('braces that are not a list such as {js,ts}');
  if (isAmongSettings(text)) throw new NotUnderstood('git’s own files or an agent’s settings');
  return {
    start: names
      .slice(0, first)
      .map((name) => `${name}/`)
      .join(''),
    glob,
  };
}
