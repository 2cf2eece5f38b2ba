/** A sandbox, such as an agent's own, forbids a path that does not exist by putting an empty file there, which a kill leaves behind. */
import type { Stats } from 'node:fs';
import type { GitPath } from './files.ts';

const NAMES = [
  ...'.gitconfig .gitmodules .bashrc .bash_profile .zshrc .zprofile .profile .ripgreprc .mcp.json'.split(' '),
  ...'.vscode .idea .claude .claude/commands .claude/agents'.split(' '),
];

/** For a file that git does not track. */
export function isPlaceholder(path: GitPath, found: Stats): boolean {
  if (!found.isFile() || found.size > 0) return false;
  return (found.mode & 0o222) === 0 || NAMES.some((name) => `/${path}`.endsWith(`/${name}`));
}

/** Inside the sandbox each is a device, at which `git add .` would fail. */
export const PLACEHOLDER_PATTERNS = NAMES.flatMap((name) => [`**/${name}`, `!**/${name}/`]);
