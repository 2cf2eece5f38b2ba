/** Rules as bubblewrap's mounts. */
import { readdir, readlink } from 'node:fs/promises';
import { dirname, isAbsolute, join } from 'node:path';
import { isInside, realPaths } from '../../host/key-stores.ts';
import { entryAt, inOrder, type Rule, ruleAt } from './rules.ts';

/** Each is a mount, and bubblewrap reads the table of all at each. */
const MOST_HOME_ENTRIES = 400;

export interface Mounts {
  args: string[];
  /** The home folders that are shown as they were at the start. */
  frozen: string[];
}

/** The sandbox has a /tmp of its own, in which those entries of the real one are shown that it is known to need. */
export async function neededInTmp(mentions: string[]): Promise<Rule[]> {
  const paths = mentions.flatMap((text) => text.split(/[:=]/)).filter(isAbsolute);
  const tops = [...paths, ...(await realPaths(paths))].flatMap(
    (path) => /^\/tmp\/[^/]+/.exec(path)?.[0] ?? [],
  );
  const found = await Promise.all(tops.map(async (path) => ((await entryAt(path)) ? path : [])));
  return found.flat().map((path) => ({ path, access: 'read' }));
}

/**
 * A mount on a file falls away when a program outside saves that file anew, as Claude Code does with ~/.claude.json all
 * the time. So a home folder with such a file is rebuilt from its other entries.
 */
async function rebuilt(home: string, rules: Rule[]): Promise<string[] | undefined> {
  const entries = await readdir(home, { withFileTypes: true }).catch(() => []);
  const ruled = new Map(
    rules.filter(({ path }) => dirname(path) === home).map((rule) => [rule.path, rule.access]),
  );
  const hasKeyFile = entries.some(
    (entry) => entry.isFile() && ruled.get(join(home, entry.name)) === 'closed',
  );
  if (!hasKeyFile || entries.length > MOST_HOME_ENTRIES) return undefined;
  const mounts = entries.map(async (entry) => {
    const path = join(home, entry.name);
    if (entry.isSymbolicLink()) return ['--symlink', await readlink(path), path];
    return ruled.has(path) ? [] : ['--ro-bind-try', path, path];
  });
  return ['--tmpfs', home, ...(await Promise.all(mounts)).flat()];
}

export async function mountsFor(all: Rule[], homes: string[]): Promise<Mounts> {
  const openHomes = homes.filter((home) => (ruleAt(all, home)?.access ?? 'read') === 'read');
  const rules = inOrder([...openHomes.map((path): Rule => ({ path, access: 'read' })), ...all]);
  const args = ['--ro-bind', '/', '/', '--dev', '/dev'];
  const [sealed, frozen]: [string[], string[]] = [[], []];
  for (const [index, { path, access, source = path }] of rules.entries()) {
    const found = await entryAt(source);
    if (!found) continue;
    const frame = openHomes.includes(path) ? await rebuilt(path, rules) : undefined;
    if (frame) {
      args.push(...frame);
      frozen.push(path);
    } else if (access === 'write' || access === 'read') {
      args.push(access === 'write' ? '--bind' : '--ro-bind', source, path);
    } else {
      const around = ruleAt(rules.slice(0, index), path);
      if (around && (around.source || around.access === 'closed' || around.access === 'blank')) continue;
      args.push(...(found.isDirectory() ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path]));
      if (found.isDirectory() && access === 'closed') sealed.push(path);
    }
  }
  // Last, since what is open inside them needs its mount point made there.
  const last = [...sealed, ...frozen.filter((home) => !sealed.some((each) => isInside(each, home)))];
  return { args: [...args, ...last.flatMap((path) => ['--remount-ro', path])], frozen };
}
