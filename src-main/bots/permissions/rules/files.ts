/** What needs the disk: where a path leads, and whether a rule may cover that. */
import { lstat, readFile, readlink, realpath } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import picomatch from 'picomatch';
import { isInside, KEY_FOLDERS } from '../../../host/key-stores.ts';
import { repositoryAround } from '../../../workspaces/repository.ts';
import { closedTo, fullPath, type Place } from '../place.ts';
import { type EditRule, isAmongSettings, WILDCARD } from './edit-rules.ts';
import type { Need } from './rule.ts';
import { coversCommand } from './run-rules.ts';
import { NotUnderstood, quoted } from './shell-words.ts';

const MOST_LINKS = 40;
/** These lead elsewhere in each process. To look up a path on another computer is already to contact it. */
const NOT_ON_THE_DISK = /^(\/(proc|dev)(\/|$)|\\\\)/;
/** Each can be a link to a file that has an ordinary name. */
const SETTINGS = [
  '.git .git/hooks .git/config .mcp.json opencode.json .opencode .agents .codex .codex/config.toml',
  '.claude .claude/settings.json .claude/settings.local.json .gemini .gemini/settings.json',
].flatMap((names) => names.split(' '));

/** Also where nothing is there yet, since to write to a link that leads nowhere makes its target. */
async function realPathOf(path: string, links = { left: MOST_LINKS }): Promise<string> {
  if (NOT_ON_THE_DISK.test(resolve(path)) || links.left < 0) throw new NotUnderstood(path);
  const real = await realpath(path).catch((error: NodeJS.ErrnoException) => {
    if (dirname(path) === path || (error.code !== 'ENOENT' && error.code !== 'ENOTDIR')) throw error;
  });
  if (real) return real;
  const folder = await realPathOf(dirname(path), links);
  const named = join(folder, basename(path));
  const target = await readlink(named).catch(() => undefined);
  if (target === undefined) return named;
  links.left--;
  return realPathOf(isAbsolute(target) ? target : `${folder}${sep}${target}`, links);
}

/** Tools differ: some drop `link/..` before they look, and some replace a link where others follow it. */
async function meaningsOf(path: string): Promise<string[]> {
  const meanings = [path, resolve(path)].flatMap((each) => [
    realPathOf(each),
    realPathOf(dirname(each)).then((folder) => join(folder, basename(each))),
  ]);
  return [...new Set(await Promise.all(meanings))];
}

async function settingsAround({ folder }: Place): Promise<string[]> {
  const top = repositoryAround(folder) ?? folder;
  const config = await readFile(join(top, '.git', 'config'), 'utf8').catch(() => '');
  const hooks = [...config.matchAll(/^\s*hooksPath\s*=\s*"?(.+?)"?\s*$/gim)].flatMap(
    ([, path]) => path ?? [],
  );
  const paths = [...new Set([top, folder])].flatMap((each) => SETTINGS.map((name) => join(each, name)));
  const all = [...paths, ...hooks.map((path) => resolve(top, path))];
  return (await Promise.all(all.map((path) => realPathOf(path).catch(() => [])))).flat();
}

/** A folder may hold anything, and a file with a second name is also somewhere else. */
async function isPlainFile(path: string): Promise<boolean> {
  const found = await lstat(path).catch(() => undefined);
  return !found || found.isSymbolicLink() || (found.isFile() && found.nlink === 1);
}

function slashed(path: string): string {
  return path.replaceAll(sep, '/');
}

export async function areAllInside(paths: string[], { folder, top, home }: Place): Promise<boolean> {
  const realTop = await realPathOf(top);
  const meanings = await Promise.all(paths.map((path) => meaningsOf(fullPath(path, folder, home))));
  return meanings.flat().every((path) => isInside(realTop, path));
}

/** Nothing is needed to stay where the turn is. Another folder of its workspace needs a `run: cd …`. */
export async function needsToEnter(path: string, { folder, top, home }: Place): Promise<Need[]> {
  const full = fullPath(path, folder, home);
  const [here, realTop, there, other] = await Promise.all([
    realPathOf(folder),
    realPathOf(top),
    realPathOf(full),
    realPathOf(resolve(full)),
  ]);
  const way = slashed(relative(here, there));
  if (there !== other || !isInside(realTop, there) || isAmongSettings(way)) throw new NotUnderstood(path);
  if (way === '') return [];
  const commands = [way, `${way}/`, `./${way}`, there].map((name) =>
    ['cd', name].map((value) => ({ text: quoted(value), value })),
  );
  return [
    {
      isCoveredBy: ({ run }) => !!run && commands.some((command) => coversCommand(run, command)),
      offer: { rule: `run: cd ${quoted(way)}`, from: path },
    },
  ];
}

export async function needsToEdit(paths: string[], place: Place): Promise<Need[]> {
  const { folder, home } = place;
  const [here, closed, settings, starts] = await Promise.all([
    realPathOf(folder),
    closedTo(place),
    settingsAround(place),
    Promise.all(
      [folder, home, tmpdir(), '/tmp'].map(
        async (each) => [each, await realPathOf(each).catch(() => each)] as const,
      ),
    ),
  ]);
  const realTop = await realPathOf(place.top);

  /** No other link in a rule is followed, since the agent may have made it. */
  function rootOf({ start }: EditRule): string {
    const root = resolve(fullPath(start, here, home));
    const [known, real] = starts.find(([each]) => isInside(each, root)) ?? [];
    return known && real ? join(real, relative(known, root)) : root;
  }

  function covers(rule: EditRule, file: string): boolean {
    const root = rootOf(rule);
    const glob = rule.glob.replaceAll(/[()[\]|+!@^$"]/g, '\\$&');
    const isMatch = picomatch(glob, { dot: true, windows: false });
    return isInside(root, file) && root !== file && isMatch(slashed(relative(root, file)));
  }

  async function needOf(file: string, from: string): Promise<Need> {
    const isInWorkspace = isInside(realTop, file);
    // The owner may have chosen a workspace that lies among an agent's own files.
    const isSetting =
      isAmongSettings(isInWorkspace ? relative(realTop, file) : file) ||
      (isAmongSettings(basename(realTop)) && isInWorkspace) ||
      settings.some((each) => isInside(each, file));
    const isAmongKeys = file.split(sep).some((name) => KEY_FOLDERS.includes(name.toLowerCase()));
    if (isSetting || isAmongKeys || closed(file) || !(await isPlainFile(file))) throw new NotUnderstood(from);
    const named = slashed(isInWorkspace ? relative(here, file) : file);
    const isInSubfolder = isInside(here, file) && dirname(file) !== here;
    const rule = `edit: ${isInSubfolder ? `${dirname(named)}/**` : named}`;
    return {
      isCoveredBy: ({ edit }) => !!edit && covers(edit, file),
      offer: WILDCARD.test(named) ? undefined : { rule, from },
    };
  }

  const needs = paths.map(async (path) => {
    const meanings = await meaningsOf(fullPath(path, folder, home));
    return Promise.all(meanings.map((file) => needOf(file, path)));
  });
  return (await Promise.all(needs)).flat();
}
