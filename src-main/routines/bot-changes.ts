import type { Bot } from '../../src-shared/bot.ts';
import { requireActiveBot, requireBot, requireFreeName } from '../bots/bots.ts';
import { endMessage, openMessagesOf } from '../bots/conversation.ts';
import type { Context } from '../context.ts';
import type { StoredMessage } from '../store/state.ts';
import { archiveRoutine, restoreRoutine } from './routines.ts';
import { withdrawUnbegun } from './runs.ts';

/** Pausing, archiving and restoring a bot, each with what it means for the bot's routines. */

function withdrawMessages(
  context: Context,
  bot: Bot,
  detail: string,
  which: (message: StoredMessage) => boolean,
): void {
  for (const message of openMessagesOf(context, bot.id)) {
    if (message.status === 'pending' && which(message))
      endMessage(context, message, { status: 'cancelled', detail });
  }
}

export function setBotPaused(context: Context, id: string, paused: boolean): void {
  const bot = context.live.bots.put({ ...requireActiveBot(context, id), paused });
  if (!paused) return;
  const detail = `${bot.name} was paused before this began.`;
  for (const routine of context.live.routines.of(id)) {
    withdrawUnbegun(context, routine.id, { status: 'skipped', reason: 'paused', detail });
  }
  withdrawMessages(context, bot, detail, ({ kind }) => kind !== 'owner');
}

export function archiveBot(context: Context, id: string): void {
  const { live } = context;
  const bot = live.bots.put({ ...requireBot(context, id), archived: true });
  for (const routine of live.routines.of(id)) {
    if (!routine.archived)
      live.routines.put({ ...archiveRoutine(context, routine.id), archivedWithBot: true });
  }
  withdrawMessages(context, bot, `${bot.name} was archived before this began.`, () => true);
}

export function restoreBot(context: Context, id: string): void {
  const bot = requireBot(context, id);
  requireFreeName(context, bot.name, id);
  context.live.bots.put({ ...bot, archived: false });
  for (const routine of context.live.routines.of(id))
    if (routine.archivedWithBot) restoreRoutine(context, routine.id);
}
