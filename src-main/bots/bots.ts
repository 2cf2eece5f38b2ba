import {
  type Bot,
  BOT_DEFAULTS,
  type BotDraft,
  type BotFields,
  type RuntimeConfig,
} from '../../src-shared/bot.ts';
import { Refusal } from '../../src-shared/errors.ts';
import { LIMITS } from '../../src-shared/limits.ts';
import type { Context } from '../context.ts';
import { formatInstant } from '../schedule/instants.ts';
import type { StoredBot } from '../store/state.ts';

export function requireBot({ live }: Context, id: string, field = 'id'): StoredBot {
  const bot = live.bots.get(id);
  if (!bot)
    throw new Refusal('not_found', `No bot has the id “${id}”. Choose one from the list of bots.`, field);
  return bot;
}

/** A bot that can be given work. */
export function requireActiveBot(context: Context, id: string, field = 'id'): StoredBot {
  const bot = requireBot(context, id, field);
  if (bot.archived)
    throw new Refusal('conflict', `${bot.name} is archived. Restore it, or choose another bot.`, field);
  return bot;
}

/** People and the command pick a bot by its name, so no two in use share one. */
export function requireFreeName({ live }: Context, name: string, ownId?: string): void {
  const taken = live.bots
    .all()
    .find((bot) => bot.id !== ownId && !bot.archived && bot.name.toLowerCase() === name.toLowerCase());
  if (taken)
    throw new Refusal('conflict', `There is already a bot named ${taken.name}. Rename one of them.`, 'name');
}

/** An agent with no folder named gets one of its own, or keeps the one that it has. */
function withFolder(
  context: Context,
  name: string,
  runtime: RuntimeConfig,
  before?: RuntimeConfig,
): RuntimeConfig {
  const { live, journal, ownFolders, log } = context;
  if (runtime.kind !== 'agent') return runtime;
  const had = before?.kind === 'agent' ? before.cwd : undefined;
  // One that is stored with no folder works in the home folder, until it is given one, or an empty text.
  if (before && !had?.trim() && runtime.cwd === had) return runtime;
  const taken = live.bots.all().map((bot) => ('cwd' in bot.runtime ? bot.runtime.cwd : undefined));
  const named = runtime.cwd?.trim() ? runtime.cwd : ownFolders.includes(had) ? had : undefined;
  const cwd = named ?? ownFolders.unusedFor(name, taken);
  // Only once it holds, since an import's preview and a deferred action's rehearsal are undone.
  journal.afterCommit(() => {
    try {
      if (ownFolders.includes(cwd)) ownFolders.make(cwd);
    } catch (error) {
      log.error(`The folder of ${name} could not be made`, error);
    }
  });
  return { ...runtime, cwd };
}

export function createBot(context: Context, fields: BotDraft): StoredBot {
  const { live, clock, newId } = context;
  if (live.bots.all().filter((bot) => !bot.archived).length >= LIMITS.bots) {
    throw new Refusal('too_large', `There can be at most ${LIMITS.bots} bots. Archive one first.`);
  }
  requireFreeName(context, fields.name);
  const createdAt = formatInstant(clock.now());
  return live.bots.put({
    id: newId('bot'),
    ...BOT_DEFAULTS,
    ...fields,
    runtime: withFolder(context, fields.name, fields.runtime),
    paused: false,
    archived: false,
    createdAt,
  });
}

export function updateBot(context: Context, id: string, changes: Partial<BotFields>): StoredBot {
  const bot = requireBot(context, id);
  if (changes.runtime && changes.runtime.kind !== bot.runtime.kind) {
    // What was written for a reminder or an agent must never be run as a script.
    throw new Refusal(
      'invalid_params',
      `${bot.name} is a ${bot.runtime.kind} bot and stays one. Create a new bot instead.`,
      'runtime.kind',
    );
  }
  if (changes.name !== undefined) requireFreeName(context, changes.name, id);
  const runtime = changes.runtime
    ? withFolder(context, changes.name ?? bot.name, changes.runtime, bot.runtime)
    : bot.runtime;
  const changed = context.live.bots.put({ ...bot, ...changes, runtime });
  context.permissions.followBot(bot, changed);
  return changed;
}

/** With these the app is useful before any account is set up. */
export function createFirstBots(context: Context): void {
  createBot(context, { name: 'Shell', runtime: { kind: 'shell' } });
  createBot(context, { name: 'Reminders', runtime: { kind: 'reminder' } });
}

export function presentBot(stored: StoredBot): Bot {
  const { session, agentProcess: _p, tally: _t, selfScheduledTally: _s, importedAs: _i, ...bot } = stored;
  return { ...bot, contextTokens: session?.contextTokens };
}
