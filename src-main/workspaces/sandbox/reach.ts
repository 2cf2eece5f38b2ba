/** Which files a sandbox may read and write. */
import { mkdir, readdir } from 'node:fs/promises';
import { homedir } from 'node:os';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { homeStores, isInside, realPaths } from '../../host/key-stores.ts';
import { workingFolder } from '../../host/processes/working-folder.ts';
import { type Guard, guardsIn } from './guards.ts';
import { accessAt, realPath, type Rule, rulesFor } from './rules.ts';
import type { Wish } from './sandboxes.ts';

/** Directly in a home folder, these hold what is run at sign-in or by name. */
const RUN_LATER = /^(\..*|bin|Applications|Library|AppData|snap)$/s;
const KERNELS = ['/dev', '/proc', '/sys'];
/** Where agents' installers put their programs, inside their state folders. */
const PROGRAM_FOLDERS = ['bin', 'local', 'packages'];

export interface Reach {
  rules: Rule[];
  homes: string[];
  /** What no click may open: key stores, agents' own folders, the data folder and a copy's repository. */
  secret: string[];
  /** What would later run outside, and lies where all else may be written. */
  guards: Guard[];
}

/** A folder that holds a home folder is not writable as a whole, since a new file there could be a shell's profile. */
async function writableIn(path: string, homes: string[]): Promise<string[]> {
  if (!homes.some((home) => isInside(path, home))) return KERNELS.includes(path) ? [] : [path];
  const entries = await readdir(path, { withFileTypes: true }).catch(() => []);
  const plain = entries.filter(
    (entry) => (entry.isDirectory() || entry.isFile()) && !RUN_LATER.test(entry.name),
  );
  return (await Promise.all(plain.map(({ name }) => writableIn(join(path, name), homes)))).flat();
}

/** Where profiles that are links lead, as they do into a folder of dotfiles. */
async function linkedProfiles(home: string): Promise<string[]> {
  const entries = await readdir(home, { withFileTypes: true }).catch(() => []);
  const links = entries.filter((entry) => entry.isSymbolicLink() && RUN_LATER.test(entry.name));
  return realPaths(links.map(({ name }) => join(home, name)));
}

/** A path inside another that is writable needs no rule, and the agent could have made it a link to anywhere. */
async function notWithin(top: string[], wanted: string[]): Promise<string[]> {
  const all = [...top, ...wanted];
  const roots = await Promise.all(all.map(realPath));
  const isBelow = async (path: string): Promise<boolean> =>
    dirname(path) !== path && (roots.includes(await realPath(dirname(path))) || isBelow(dirname(path)));
  const kept = await Promise.all(wanted.map(async (path) => ((await isBelow(path)) ? [] : path)));
  return kept.flat();
}

export async function reachOf(wish: Wish, dataFolder: string): Promise<Reach> {
  const { launch, workspace, allowed, state, foreign } = wish;
  const homes = (await realPaths([homedir(), workingFolder(launch.env.HOME)])).filter((home) => home !== '/');
  const [data, top] = await Promise.all([realPath(dataFolder), realPath(workspace.top)]);
  const stores = await Promise.all(homes.flatMap(homeStores).map(realPath));
  const others = await Promise.all(foreign.map(realPath));
  const own = await Promise.all(state.map(({ path }) => realPath(path)));
  const secret = [data, ...stores, ...others, ...own];
  const holder = workspace.repository ? undefined : secret.find((each) => isInside(each, top));
  if (holder)
    throw new Error(
      `Its folder is in ${holder}, which the sandbox keeps closed. Give the bot another folder.`,
    );

  const isWhole = (path: string): boolean => !homes.some((home) => isInside(path, home));
  const toWrite = (allowed.allowWrite ?? []).map(workingFolder);
  const mine = workspace.mayWrite ? [top] : [];
  const wanted = [
    ...toWrite.filter((path) => !isWhole(path)),
    ...(await notWithin(mine.filter(isWhole), toWrite.filter(isWhole))),
  ];
  // What was blocked is often the making of the folder itself.
  await Promise.all(wanted.map((path) => mkdir(path, { recursive: true }).catch(() => {})));
  const isOpenable = (path: string): boolean => !isInside(data, path);
  const repository = await realPaths(workspace.repository ? [workspace.repository] : []);
  const granted = (await realPaths(wanted)).filter(
    (path) => isOpenable(path) && !repository.some((each) => isInside(each, path)),
  );
  const readable = (await realPaths((allowed.allowRead ?? []).map(workingFolder))).filter(isOpenable);
  const writable = (await Promise.all([...mine, ...granted].map((root) => writableIn(root, homes)))).flat();

  const closed = [
    ...rulesFor(
      'closed',
      stores.filter((store) => !own.some((each) => isInside(each, store))),
    ),
    ...rulesFor(wish.isUnknown ? 'blank' : 'closed', others),
  ];
  const programs = await realPaths(others.flatMap((each) => PROGRAM_FOLDERS.map((name) => join(each, name))));
  const rules = [
    ...rulesFor('write', writable),
    ...closed,
    ...rulesFor(
      'read',
      programs.filter((path) => accessAt(closed, path) !== 'read'),
    ),
    // The owner opens a closed place by naming it, or something in it.
    ...rulesFor('write', granted.filter(isWhole)),
    ...rulesFor('closed', [data]),
  ];
  if (workspace.repository) rules.push({ path: top, access: workspace.mayWrite ? 'write' : 'read' });
  const opened = [...readable, ...(await realPaths(wish.given.read))];
  rules.push(
    ...rulesFor(
      'read',
      opened.filter((path) => accessAt(rules, path) !== 'write'),
    ),
  );
  rules.push(...rulesFor('write', await realPaths(wish.given.write)));

  const projects = [...mine, ...granted].filter((root) => !own.includes(root));
  const cwd = await realPath(launch.cwd);
  const found = await Promise.all(
    projects.map((root) => guardsIn(root, { cwd, looksBelow: !(workspace.isOwn && root === top) })),
  );
  const runLater = [
    ...(await realPaths((launch.env.PATH ?? '').split(delimiter).filter(isAbsolute))),
    ...(await Promise.all(homes.map(linkedProfiles))).flat(),
  ].filter((path) => !projects.some((root) => isInside(path, root)));
  const whole = [...runLater, ...repository].filter((path) => accessAt(rules, path) === 'write');
  const guards = [
    ...found.flat().filter(({ path }) => !whole.some((each) => isInside(each, path))),
    ...whole.map((path): Guard => ({ path })),
  ];
  return {
    rules,
    homes,
    secret: [...secret, ...repository],
    guards: guards.filter(({ path }) => accessAt(rules, path) === 'write'),
  };
}
