import { realpath } from 'node:fs/promises';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { ToolUse } from '../../runtimes/agent-turn.ts';
import { LIMITS } from '../../../src-shared/limits.ts';
import { hasKeyName, isInside, realPaths } from '../../host/key-stores.ts';
import { MOST_PATHS, NO_PLAIN_PATH, textsIn } from './doings.ts';
import { closedTo, fullPath, type Place } from './place.ts';

/** Each completes "Ada …". */
const OUTSIDE = 'may read only its own folder';
const CLOSED = 'may not read keys, other programs’ settings or Routines’ data';
const UNCLEAR = 'may read only its own folder, and the request does not say plainly what it reads';

// The protocol leaves a tool's input to each agent, so its fields are known only by their look.
const PATH_FIELD = /path|file|dir|folder|root|ur[il]/i;
const PATTERN_FIELD = /glob|include|pattern/i;
const COMMAND_FIELD = /^(command|cmd)$/i;
const LEAVES_FOLDER = /^([\\/~]|[a-z]:[\\/]|\.\.($|[\\/]))/i;
const WILDCARD = /[*?[{]|[!+@]\(/;

interface Named {
  paths: string[];
  /** Globs that choose among the files under the paths. */
  patterns: string[];
}

/** Nothing when the request does not tell. Throws when its input or an address in it cannot be read. */
function namedBy({ kind, tool, input, locations = [] }: ToolUse): Named | undefined {
  const named: Named = { paths: [...locations], patterns: [] };
  const texts = [...textsIn(JSON.parse(input || '{}'))];
  for (const [field, untrimmed] of texts) {
    const text = untrimmed.trim();
    if (COMMAND_FIELD.test(field)) return undefined;
    const isSought = field === 'pattern' && /^grep/i.test(tool);
    if (isSought || text === '') continue;
    if (PATTERN_FIELD.test(field)) named.patterns.push(text);
    else if (text.startsWith('file:')) named.paths.push(fileURLToPath(text));
    else if (PATH_FIELD.test(field) || LEAVES_FOLDER.test(text)) named.paths.push(text);
  }
  if (named.paths.length > 0) return named;
  // A search that says what it seeks, and not where, is one of the working folder.
  if (kind === 'search' && texts.length > 0) return { ...named, paths: ['.'] };
  return named.patterns.length > 0 ? { paths: named.patterns, patterns: [] } : undefined;
}

/** What comes before the first name with a wildcard. Nothing when the rest could lead out of that. */
function startOf(pattern: string): string | undefined {
  const wildcard = pattern.search(WILDCARD);
  if (wildcard < 0) return pattern;
  const cut = Math.max(pattern.lastIndexOf('/', wildcard), pattern.lastIndexOf(sep, wildcard)) + 1;
  const leadsOut = /(^|[\\/{,(|])\.\.($|[\\/},)|])|[{,(|][\\/~]/.test(pattern.slice(cut));
  return leadsOut ? undefined : pattern.slice(0, cut);
}

/** Of a file that is not there, as far as its folders are. */
async function realPathOf(path: string): Promise<string> {
  try {
    return await realpath(path);
  } catch (error) {
    if (dirname(path) === path) throw error;
    return join(await realPathOf(dirname(path)), basename(path));
  }
}

/** What may be read: all in `top`, but for what has a key's name or is closed. */
interface Bounds {
  top: string;
  isKey(path: string): boolean;
  isClosed(realPath: string): boolean;
}

async function judge(
  { paths, patterns }: Named,
  { folder, home }: Place,
  { top, isKey, isClosed }: Bounds,
): Promise<string | undefined> {
  const all = [...paths, ...patterns];
  if (
    all.length > MOST_PATHS ||
    all.some((each) => each.length > LIMITS.pathChars || NO_PLAIN_PATH.test(each))
  )
    return UNCLEAR;
  const [realTop = top] = await realPaths([top]);

  /** A folder counts with all that is in it, since a search reads that. */
  async function objectionTo(path: string): Promise<string | undefined> {
    // Before the disk is touched: to look up a path on another computer is already to contact it.
    if (![top, realTop].some((each) => isInside(each, resolve(path)))) return OUTSIDE;
    for (const real of await Promise.all([path, resolve(path)].map(realPathOf))) {
      if (!isInside(realTop, real)) return OUTSIDE;
      if (isKey(real) || isClosed(real)) return CLOSED;
    }
    return undefined;
  }

  for (const path of paths) {
    const full = fullPath(path, folder, home);
    const objection = (await objectionTo(full)) ?? (isKey(path) ? CLOSED : undefined);
    if (objection) return objection;
    // A wildcard could match a link or a key. `app/[id]/page.tsx` may be a file's own name.
    if (WILDCARD.test(path) && (await realPaths([full])).length === 0) return UNCLEAR;
  }
  const from = fullPath(paths[0] ?? '.', folder, home);
  for (const pattern of patterns) {
    const start = startOf(pattern);
    const objection = start === undefined ? OUTSIDE : await objectionTo(fullPath(start, from, home));
    if (objection) return objection;
    if (isKey(pattern) || isKey(pattern.replaceAll('*', ''))) return CLOSED;
  }
  return undefined;
}

/** Why a bot that only reads may not do this, as the rest of a sentence; nothing when it may. Never rejects. */
export async function whyNotRead(use: ToolUse, place: Place): Promise<string | undefined> {
  if (use.kind === 'think') return undefined;
  if (use.kind !== 'read' && use.kind !== 'search') return 'may only read';
  try {
    const named = namedBy(use);
    const bounds = { top: place.folder, isKey: hasKeyName, isClosed: await closedTo(place) };
    return named ? await judge(named, place, bounds) : UNCLEAR;
  } catch {
    return UNCLEAR;
  }
}

/** For a workspace in which nothing is closed. Never rejects. */
export async function readsOnlyInside(use: ToolUse, place: Place): Promise<boolean> {
  try {
    const named = namedBy(use);
    return (
      !!named && !(await judge(named, place, { top: place.top, isKey: () => false, isClosed: () => false }))
    );
  } catch {
    return false;
  }
}
