import type { BotTokens } from '../../bots/permissions/bot-tokens.ts';
import { presentAction, presentFiring } from '../../queries/present.ts';
import { createAction, type Perform } from '../../triggers/actions.ts';
import { runLateActionNow } from '../../triggers/due-actions.ts';
import { spendAllowance } from '../bot-scope.ts';
import { type Handlers, NOTHING_TO_SAY, pageOf } from './handler.ts';

export function deferredHandlers({
  botTokens,
  perform,
}: {
  botTokens: BotTokens;
  perform: Perform;
}): Handlers<'schedule'> {
  return {
    'schedule.create': (commit, draft, { botId }) => {
      const { id } = createAction(commit, perform, draft, botId);
      if (botId) spendAllowance(commit, botTokens, botId, id);
      return { reply: () => ({ id }) };
    },
    'schedule.list': (stored, _params, { botId }) => ({
      events: stored.actions
        .where(`${botId ? 'created_by = ?' : 'true'} ORDER BY next, id`, ...(botId ? [botId] : []))
        .map((action) => presentAction(stored, action)),
    }),
    'schedule.delete': ({ actions }, { id }) => {
      actions.delete(id);
      return NOTHING_TO_SAY;
    },
    'schedule.runNow': (commit, params) => {
      const id = runLateActionNow(commit, params.id);
      return { reply: () => ({ id }) };
    },
    'schedule.history': (stored, { id, ...page }) => ({
      firings: stored.firings.page(pageOf(stored, id, page)).map(presentFiring),
    }),
  };
}
