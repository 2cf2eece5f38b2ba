import { createAction } from '../../triggers/deferred/actions.ts';
import { presentAction } from '../../triggers/deferred/present.ts';
import { capped, isOwn } from '../bot-scope.ts';
import { nextOf } from '../../routines/cursor.ts';
import { byId } from '../../store/table.ts';
import { type Handlers, NOTHING_TO_SAY, pageOf } from './handler.ts';

export const deferredHandlers: Handlers<'schedule'> = {
  'schedule.create': (desk, draft, { botId }) => {
    desk.keeper.requireRoom();
    const { id } = capped(desk, botId, createAction(desk, desk.perform, draft, botId));
    return { reply: () => ({ id }) };
  },
  'schedule.list': (desk, _params, { botId }) => ({
    events: desk.live.actions
      .all()
      .filter((action) => !botId || isOwn(botId, action))
      .sort((a, b) => nextOf(a) - nextOf(b) || byId(a, b))
      .map((action) => presentAction(desk, action)),
  }),
  'schedule.delete': ({ live }, { id }) => {
    live.actions.delete(id);
    return NOTHING_TO_SAY;
  },
  'schedule.history': (desk, { id, ...page }) => ({
    firings: desk.ledgers.firings.page(pageOf(desk, id, page)),
  }),
};
