import { isDeepStrictEqual } from 'node:util';
import type { RuntimeConfig } from '../../src-shared/bot.ts';
import { LIMITS } from '../../src-shared/limits.ts';
import type { ImportItem } from '../../src-shared/transfer.ts';
import { createBot } from '../bots/bots.ts';
import type { Context } from '../context.ts';
import { LEVEL_WORDS, levelOf } from '../permissions/levels.ts';
import { listOf } from '../schedule/english.ts';
import type { StoredBot } from '../store/state.ts';
import type { IncomingBot } from './incoming.ts';
import { LEFT_OUT_ARGUMENT } from './secrets.ts';

function variablesOf(runtime: RuntimeConfig): string[] {
  return runtime.kind === 'reminder' ? [] : Object.keys(runtime.env ?? {});
}

/** The preview shows all that a new bot would start. */
function inWords(runtime: RuntimeConfig): string {
  if (runtime.kind === 'reminder') return 'Reminders';
  const what =
    runtime.kind === 'shell'
      ? 'A shell'
      : `An agent: ${[runtime.command, ...(runtime.args ?? [])].join(' ')}`;
  const variables = variablesOf(runtime);
  return `${what}${runtime.cwd ? `, in ${runtime.cwd}` : ''}${variables.length > 0 ? `, with ${listOf(variables)} set` : ''}`;
}

/** What was written for a reminder or an agent must never be run as a script, so a bot of another kind is no match. */
function placeFor(
  { live }: Context,
  { name, runtime }: IncomingBot['draft'],
): { name: string; here?: StoredBot } {
  for (let count = 0; ; count++) {
    const suffix = count === 0 ? '' : ` (${runtime.kind}${count === 1 ? '' : ` ${count}`})`;
    const tried = name.slice(0, LIMITS.nameChars - suffix.length) + suffix;
    const here = live.bots
      .all()
      .find((bot) => !bot.archived && bot.name.toLowerCase() === tried.toLowerCase());
    if (!here || here.runtime.kind === runtime.kind) return { name: tried, here };
  }
}

function newBotNotes({ name, runtime }: IncomingBot['draft'], bot: StoredBot): (string | false)[] {
  return [
    bot.name !== name && `It is renamed, since your “${name}” is another kind of bot.`,
    levelOf(runtime) === 'allow_all' &&
      `It was allowed to ${LEVEL_WORDS.allow_all}. Here it asks first, until you change that.`,
    runtime.kind === 'agent' &&
      (runtime.args ?? []).some((argument) => argument.endsWith(LEFT_OUT_ARGUMENT)) &&
      `Put the secret back in its arguments, in place of ${LEFT_OUT_ARGUMENT}.`,
  ];
}

function differences(draft: IncomingBot['draft'], here: StoredBot): (string | false)[] {
  const aspects = ({
    runtime,
    maxRunsPerDay,
    maxCostPerDay,
  }: IncomingBot['draft']): Record<string, unknown> => ({
    program: runtime.kind === 'agent' && runtime.command,
    folder: runtime.kind !== 'reminder' && runtime.cwd,
    budget: [maxRunsPerDay ?? null, maxCostPerDay ?? null],
  });
  const [theirs, ours] = [aspects(draft), aspects(here)];
  const differing = Object.keys(ours).filter((aspect) => !isDeepStrictEqual(ours[aspect], theirs[aspect]));
  const [theirLevel, ourLevel] = [levelOf(draft.runtime), levelOf(here.runtime)];
  return [
    differing.length > 0 &&
      `The one in the file has another ${listOf(differing)}. Its routines will use yours.`,
    ourLevel !== undefined &&
      theirLevel !== undefined &&
      ourLevel !== theirLevel &&
      `Yours is to ${LEVEL_WORDS[ourLevel]}, and the one in the file was to ${LEVEL_WORDS[theirLevel]}.`,
  ];
}

/** A file cannot give a bot a free hand: only the owner can. */
function narrowed(runtime: RuntimeConfig): RuntimeConfig {
  return runtime.kind === 'agent' && runtime.permissions === 'allow_all'
    ? { ...runtime, permissions: 'ask' }
    : runtime;
}

/** Bots are matched by name, and one that is here is left as it is. */
export function importBot(
  context: Context,
  { draft, variables }: IncomingBot,
): { bot: StoredBot; item: ImportItem } {
  const { name, here } = placeFor(context, draft);
  const bot = here ?? createBot(context, { ...draft, name, runtime: narrowed(draft.runtime) });
  const set = variablesOf(bot.runtime);
  const missing = [...variables, ...variablesOf(draft.runtime)].filter((variable) => !set.includes(variable));
  const notes = [
    ...(here ? differences(draft, here) : newBotNotes(draft, bot)),
    missing.length > 0 && `Set ${listOf(missing)} in its variables: the import does not.`,
  ];
  const note = notes.filter(Boolean).join(' ') || undefined;
  return {
    bot,
    item: {
      kind: 'bot',
      status: here ? 'exists' : 'new',
      name: bot.name,
      words: here ? undefined : inWords(bot.runtime),
      note,
    },
  };
}
