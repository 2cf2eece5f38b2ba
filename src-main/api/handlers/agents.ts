import { requireBot } from '../../bots/bots.ts';
import { tellOwner } from '../../notices/notices.ts';
import { byId } from '../../store/table.ts';
import { type Handlers, NOTHING_TO_SAY } from './handler.ts';

export const agentHandlers: Handlers<'agents' | 'permissions'> = {
  'agents.presets': async ({ agents }) => ({ presets: await agents.presets() }),
  'agents.test': ({ agents }, { runtime, prompt = true }) => agents.test(runtime, { prompt }),

  'permissions.list': ({ permissions, live }) => ({
    requests: permissions.list(),
    grants: live.grants.all().toSorted(byId),
  }),
  'permissions.answer': (desk, { id, answer }, { door }) => {
    const { botId, title } = desk.permissions.answer(id, answer);
    if (answer === 'always' && door !== 'window') {
      tellOwner(desk, {
        summary: `${requireBot(desk, botId).name} was given a lasting permission`,
        body: `A program outside the window chose to always allow: ${title}. If that was not you, revoke it.`,
        place: { view: 'bot', botId },
      });
    }
    return NOTHING_TO_SAY;
  },
  'permissions.revoke': ({ live }, { id }) => {
    live.grants.delete(id);
    return NOTHING_TO_SAY;
  },
};
