import type { Bot } from '../../../src-shared/bot.ts';
import { hasEnded } from '../../../src-shared/ended.ts';
import { Refusal } from '../../../src-shared/errors.ts';
import { LIMITS } from '../../../src-shared/limits.ts';
import type { Message } from '../../../src-shared/message.ts';
import { createBot, presentBot, requireActiveBot, requireBot, updateBot } from '../../bots/bots.ts';
import { endMessage, postMessage, requireMessage } from '../../bots/conversation.ts';
import { tellOfLevelChange } from '../../bots/permissions/outside-changes.ts';
import { archiveBot, restoreBot, setBotPaused } from '../../routines/bot-changes.ts';
import { byId } from '../../store/table.ts';
import { type Applied, type Desk, type Handlers, pageOf, stopTurn } from './handler.ts';

function replyWithBot(desk: Desk, id: string): Applied<{ bot: Bot }> {
  return { reply: () => ({ bot: presentBot(requireBot(desk, id)) }) };
}

function replyWithMessage(desk: Desk, id: string): Applied<{ message: Message }> {
  return { reply: () => ({ message: desk.courier.present(requireMessage(desk, id)) }) };
}

export const botHandlers: Handlers<'bots' | 'messages'> = {
  'bots.list': ({ live }, { archived = false }, { botId }) => ({
    bots: live.bots
      .all()
      .filter((bot) => (botId ? bot.id === botId : bot.archived === archived))
      .sort(byId)
      .map(presentBot),
  }),
  'bots.create': (desk, fields, { door }) => {
    desk.keeper.requireRoom();
    const bot = createBot(desk, fields);
    if (door !== 'window') tellOfLevelChange(desk, undefined, bot);
    return replyWithBot(desk, bot.id);
  },
  'bots.update': (desk, { id, ...changes }, { door }) => {
    const before = requireBot(desk, id);
    const after = updateBot(desk, id, changes);
    if (door !== 'window') tellOfLevelChange(desk, before, after);
    return replyWithBot(desk, id);
  },
  'bots.startAfresh': (desk, { id }) => {
    const bot = requireActiveBot(desk, id);
    if (bot.runtime.kind !== 'agent')
      throw new Refusal(
        'invalid_params',
        `${bot.name} is no agent, so it has no context. Choose an agent.`,
        'id',
      );
    desk.live.bots.put({ ...bot, startsAfresh: true });
    return replyWithBot(desk, id);
  },
  'bots.setPaused': (desk, { id, paused }) => {
    setBotPaused(desk, id, paused);
    return replyWithBot(desk, id);
  },
  'bots.archive': (desk, { id }) => {
    archiveBot(desk, id);
    return replyWithBot(desk, id);
  },
  'bots.restore': (desk, { id }) => {
    restoreBot(desk, id);
    return replyWithBot(desk, id);
  },

  'messages.send': (desk, { botId, text }) => {
    const bot = requireActiveBot(desk, botId, 'botId');
    desk.keeper.requireRoom();
    const most = LIMITS.waitingMessagesPerBot;
    const { messages } = desk.live;
    if (
      messages.countOf(botId) >= most &&
      messages.of(botId).filter(({ status }) => status === 'pending').length >= most
    ) {
      throw new Refusal(
        'too_large',
        `${bot.name} already has ${most.toLocaleString('en')} messages waiting. Let it catch up first.`,
      );
    }
    return replyWithMessage(desk, postMessage(desk, { botId, kind: 'owner', text }).id);
  },
  'messages.list': (desk, { botId, ...page }) => {
    const messages = desk.ledgers.messages.page(pageOf(desk, requireBot(desk, botId, 'botId').id, page));
    return { messages: messages.map((message) => desk.courier.present(message)) };
  },
  'messages.get': (desk, { id }) => replyWithMessage(desk, id).reply(),
  'messages.cancel': (desk, { id }) => {
    const message = requireMessage(desk, id);
    if (hasEnded(message))
      throw new Refusal(
        'conflict',
        `This message has already ended as ${message.status}, so there is nothing to cancel.`,
      );
    if (message.status === 'running')
      return { ...replyWithMessage(desk, id), effect: () => stopTurn(desk, id) };
    endMessage(desk, message, { status: 'cancelled', detail: 'Cancelled before it began.' });
    return replyWithMessage(desk, id);
  },
};
