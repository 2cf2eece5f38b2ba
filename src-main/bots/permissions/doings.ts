/** What a request says that it would do. The protocol leaves a tool's input to each agent. */
import { LIMITS } from '../../../src-shared/limits.ts';
import type { ToolUse } from '../../runtimes/agent-turn.ts';
import { quoted } from './rules/shell-words.ts';

export interface Doings {
  command?: string | undefined;
  /** Where the command starts, if that is said. */
  cwd?: string | undefined;
  edits: string[];
  urls: string[];
}

/** Each is looked up on the disk. */
export const MOST_PATHS = 1000;
/** Another user's home, a variable or an address: only the tool knows where that leads. */
export const NO_PLAIN_PATH = /^(~[^\\/]|[$%@"']|[a-z][a-z\d+.-]+:\/)/i;

/** Any other, such as `env` or `shell`, could change what the command means. */
const COMMAND_FIELD =
  /^(command|cmd|cwd|workdir|url|(command_)?description|justification|timeout(_ms)?|(run_in|is)_background|additionalPermissions)$/;
const FILE_FIELD = /^(?!relative)(\w*paths?|files?|file_?name|source|src|dest(ination)?|target|from|to)$/i;
const FILE_IN_PATCH = /^\s*\*\*\* (?:\w+ File|Move to):(.+)$/gm;

export function* textsIn(value: unknown, field = ''): Generator<[field: string, text: string]> {
  if (typeof value === 'string') yield [field, value];
  else if (typeof value === 'object' && value !== null)
    for (const [key, each] of Object.entries(value)) yield* textsIn(each, Array.isArray(value) ? field : key);
}

function fieldsOf({ input }: ToolUse): Record<string, unknown> {
  try {
    return { ...(JSON.parse(input) as object) };
  } catch {
    return {};
  }
}

function isTexts(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((each) => typeof each === 'string');
}

export function isEdit({ kind, tool }: ToolUse): boolean {
  return kind === 'edit' || kind === 'delete' || kind === 'move' || tool === 'NotebookEdit';
}

/** Codex gives its calls of MCP tools the kind of a command. */
export function goesToServer(use: ToolUse): boolean {
  const fields = use.command === undefined ? fieldsOf(use) : {};
  return !!use.isMcp || use.tool.startsWith('mcp__') || 'server' in fields || 'serverName' in fields;
}

function commandIn(use: ToolUse): Doings | undefined {
  if (use.command !== undefined) return { command: use.command, cwd: use.cwd, edits: [], urls: [] };
  const fields = fieldsOf(use);
  const { command: given, cmd, cwd, workdir, url } = fields;
  const [named, ...twice] = [given, cmd].filter((each) => each !== undefined);
  const command = isTexts(named) ? named.map(quoted).join(' ') : named;
  const folders = [...new Set([cwd, workdir, use.cwd].filter((each) => each !== undefined))];
  const urls = url === undefined ? [] : [url];
  const isKnown = Object.keys(fields).every((field) => COMMAND_FIELD.test(field));
  if (!isKnown || twice.length > 0 || folders.length > 1 || !isTexts(folders) || !isTexts(urls))
    return undefined;
  return typeof command === 'string' || (command === undefined && urls.length > 0)
    ? { command, cwd: folders[0], edits: [], urls }
    : undefined;
}

function filesIn(use: ToolUse): string[] {
  const fields = fieldsOf(use);
  const named = [...(use.locations ?? []), ...(use.diffPaths ?? [])];
  // Beside its `files`, opencode's `filepath` is their names with commas between.
  for (const [field, text] of textsIn(Array.isArray(fields.files) ? { ...fields, filepath: null } : fields)) {
    if (FILE_FIELD.test(field)) named.push(text);
    else if (/^(patch(Text)?|input)$/.test(field))
      named.push(...[...text.matchAll(FILE_IN_PATCH)].map(([, path = '']) => path.trim()));
  }
  return [...new Set(named)];
}

/** Some tools trim a path, and others do not. */
function isPlainPath(path: string): boolean {
  return path !== '' && path === path.trim() && path.length <= LIMITS.pathChars && !NO_PLAIN_PATH.test(path);
}

/** Nothing when it does not say plainly, or is of a kind that no rule is about. */
export function doingsOf(use: ToolUse): Doings | undefined {
  if (goesToServer(use)) return undefined;
  if (use.kind === 'execute') return commandIn(use);
  if (isEdit(use)) {
    const edits = filesIn(use);
    const isPlain = edits.length > (use.kind === 'move' ? 1 : 0) && edits.every(isPlainPath);
    return isPlain && edits.length <= MOST_PATHS ? { edits, urls: [] } : undefined;
  }
  if (use.kind !== 'fetch') return undefined;
  const named = [...textsIn(fieldsOf(use))].flatMap(([field, text]) =>
    /ur[il]s?$/i.test(field) ? [text] : [],
  );
  const urls = [...(use.urls ?? []), ...named];
  return urls.length > 0 ? { edits: [], urls } : undefined;
}
