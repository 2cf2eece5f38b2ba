import type { Bot, BotDraft, BotFields } from '../../src-shared/bot.ts';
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

export function createBot(context: Context, fields: BotDraft): StoredBot {
  const { live, clock, newId } = context;
  if (live.bots.all().filter((bot) => !bot.archived).length >= LIMITS.bots) {
    throw new Refusal('too_large', `There can be at most ${LIMITS.bots} bots. Archive one first.`);
  }
  requireFreeName(context, fields.name);
  const createdAt = formatInstant(clock.now());
  return live.bots.put({
    id: newId('bot'),
    maxRunsPerDay: null,
    maxCostPerDay: null,
    ...fields,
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
  return context.live.bots.put({ ...bot, ...changes });
}

/** With these the app is useful before any account is set up. */
export function createFirstBots(context: Context): void {
  createBot(context, { name: 'Shell', runtime: { kind: 'shell' } });
  createBot(context, { name: 'Reminders', runtime: { kind: 'reminder' } });
}

export function presentBot({
  session,
  agentProcess: _process,
  tally: _tally,
  importedAs: _origin,
  ...bot
}: StoredBot): Bot {
  return { ...bot, contextTokens: session?.contextTokens };
}
