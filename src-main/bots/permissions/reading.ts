import { realpath } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { ToolUse } from '../../runtimes/agent-turn.ts';
import { LIMITS } from '../../../src-shared/limits.ts';
import { closedPlaces, hasKeyName, isInside, realPaths, type Surroundings } from '../../host/key-stores.ts';

/** Each is looked up on the disk. */
const MOST_PATHS = 1000;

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
/** Another user's home, a variable or an address: only the tool knows where that leads. */
const NO_PLAIN_PATH = /^(~[^\\/]|[$%@"']|[a-z][a-z\d+.-]+:\/)/i;

interface Named {
  paths: string[];
  /** Globs that choose among the files under the paths. */
  patterns: string[];
}

function* textsIn(value: unknown, field = ''): Generator<[field: string, text: string]> {
  if (typeof value === 'string') yield [field, value.trim()];
  else if (typeof value === 'object' && value !== null)
    for (const [key, each] of Object.entries(value)) yield* textsIn(each, Array.isArray(value) ? field : key);
}

/** Nothing when the request does not tell. Throws when its input or an address in it cannot be read. */
function namedBy({ kind, tool, input, locations = [] }: ToolUse): Named | undefined {
  const named: Named = { paths: [...locations], patterns: [] };
  const texts = [...textsIn(JSON.parse(input || '{}'))];
  for (const [field, text] of texts) {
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

/** Not `resolve`, which drops `link/..` where the system goes to the parent of the link's target. */
function fullPath(path: string, from: string, home: string): string {
  const expanded = path.replace(/^~(?=$|[\\/])/, () => home);
  return isAbsolute(expanded) ? expanded : `${from}${sep}${expanded}`;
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

async function judge({ paths, patterns }: Named, around: Surroundings): Promise<string | undefined> {
  const { folder, home } = around;
  const all = [...paths, ...patterns];
  if (
    all.length > MOST_PATHS ||
    all.some((each) => each.length > LIMITS.pathChars || NO_PLAIN_PATH.test(each))
  )
    return UNCLEAR;
  const [[realFolder = folder], closed] = await Promise.all([realPaths([folder]), closedPlaces(around)]);

  /** A folder counts with all that is in it, since a search reads that. */
  async function objectionTo(path: string): Promise<string | undefined> {
    // Before the disk is touched: to look up a path on another computer is already to contact it.
    if (![folder, realFolder].some((each) => isInside(each, resolve(path)))) return OUTSIDE;
    for (const real of await Promise.all([path, resolve(path)].map(realPathOf))) {
      if (!isInside(realFolder, real)) return OUTSIDE;
      if (hasKeyName(real) || closed.some((each) => isInside(each, real) || isInside(real, each)))
        return CLOSED;
    }
    return undefined;
  }

  for (const path of paths) {
    const full = fullPath(path, folder, home);
    const objection = (await objectionTo(full)) ?? (hasKeyName(path) ? CLOSED : undefined);
    if (objection) return objection;
    // A wildcard could match a link or a key. `app/[id]/page.tsx` may be a file's own name.
    if (WILDCARD.test(path) && (await realPaths([full])).length === 0) return UNCLEAR;
  }
  const from = fullPath(paths[0] ?? '.', folder, home);
  for (const pattern of patterns) {
    const start = startOf(pattern);
    const objection = start === undefined ? OUTSIDE : await objectionTo(fullPath(start, from, home));
    if (objection) return objection;
    if (hasKeyName(pattern) || hasKeyName(pattern.replaceAll('*', ''))) return CLOSED;
  }
  return undefined;
}

/** Why a bot that only reads may not do this, as the rest of a sentence; nothing when it may. Never rejects. */
export async function whyNotRead(use: ToolUse, around: Surroundings): Promise<string | undefined> {
  if (use.kind === 'think') return undefined;
  if (use.kind !== 'read' && use.kind !== 'search') return 'may only read';
  try {
    const named = namedBy(use);
    return named ? await judge(named, around) : UNCLEAR;
  } catch {
    return UNCLEAR;
  }
}
