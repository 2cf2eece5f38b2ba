/** What in a project is run by git, an agent or an editor, and so by the owner, outside any sandbox. */
import { readdir, readFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { isInside } from '../../host/key-stores.ts';
import { entryAt } from './rules.ts';

export interface Guard {
  path: string;
  /**
   * What stands in for it where it is missing: a file with this text, or an empty folder, which git does not see. Where
   * a folder would stop its program from starting, its absence is restored afterwards.
   */
  placeholder?: { text: string } | 'folder' | 'absence';
  /** What is in it may be written, but it may not be moved away. */
  isPinned?: boolean;
}

const SETTINGS = ['.claude', '.codex', '.gemini', '.opencode', '.mcp.json'];
const OPENCODE = ['opencode.json', 'opencode.jsonc'];
const WHERE_PRESENT = ['.agents', '.cursor', '.vscode', '.idea', '.husky', '.githooks'];
const GUARDED = new Set([...SETTINGS, ...OPENCODE, ...WHERE_PRESENT]);

const SEARCH = { depth: 3, folders: 2000, guards: 400 };
/** In further repositories below one folder nothing can be committed, since each costs seven mounts. */
const OPEN_REPOSITORIES = 20;

async function gitGuards(project: string): Promise<Guard[]> {
  const git = join(project, '.git');
  if (!(await entryAt(join(git, 'HEAD'))) || !(await entryAt(git))?.isDirectory())
    return [{ path: git, placeholder: 'folder' }];
  const config = join(git, 'config');
  const settings = (await entryAt(config))?.isFile() ? await readFile(config, 'utf8') : '';
  const hooks = /^\s*hooksPath\s*=\s*"?([^"\n]+)/im.exec(settings)?.[1]?.trim();
  return [
    { path: git, isPinned: true },
    { path: join(git, 'hooks'), placeholder: 'folder' },
    { path: config, placeholder: { text: '' } },
    { path: join(git, 'config.worktree'), placeholder: { text: '' } },
    // It names the folder whose hooks and configuration count.
    { path: join(git, 'commondir'), placeholder: { text: '.\n' } },
    ...['modules', 'worktrees'].map((name) => ({ path: join(git, name) })),
    ...(hooks ? [{ path: resolve(project, hooks) }] : []),
  ];
}

async function guardsBelow(root: string): Promise<Guard[]> {
  const guards: Guard[] = [];
  let [level, left, repositories] = [[root], SEARCH.folders, 0];
  for (let depth = 0; depth <= SEARCH.depth && guards.length < SEARCH.guards; depth++) {
    const listings = await Promise.all(
      level.map((each) => readdir(each, { withFileTypes: true }).catch(() => [])),
    );
    const entries = listings.flat();
    for (const { name, parentPath } of depth === 0 ? [] : entries) {
      const path = join(parentPath, name);
      if (GUARDED.has(name)) guards.push({ path });
      if (name === '.git')
        guards.push(...(repositories++ < OPEN_REPOSITORIES ? await gitGuards(parentPath) : [{ path }]));
    }
    level = entries
      .filter((entry) => entry.isDirectory() && !/^(\.|node_modules$|Library$)/.test(entry.name))
      .slice(0, left)
      .map(({ name, parentPath }) => join(parentPath, name));
    left -= level.length;
  }
  return guards;
}

export async function guardsIn(
  root: string,
  { cwd, looksBelow }: { cwd: string; looksBelow: boolean },
): Promise<Guard[]> {
  if (!(await entryAt(root))?.isDirectory()) return [];
  const folders = [root];
  for (let each = cwd; each !== root && isInside(root, each); each = dirname(each)) folders.push(each);
  const settings = folders.flatMap((folder) =>
    [...GUARDED].map((name): Guard => ({
      path: join(folder, name),
      placeholder: SETTINGS.includes(name) ? 'folder' : OPENCODE.includes(name) ? 'absence' : undefined,
    })),
  );
  return [
    ...folders.slice(1).map((path) => ({ path, isPinned: true })),
    ...(looksBelow ? await guardsBelow(root) : []),
    ...settings,
    ...(await Promise.all(folders.map(gitGuards))).flat(),
  ];
}
