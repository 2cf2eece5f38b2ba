import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { requireBot } from '../../bots/bots.ts';
import { tellOwner } from '../../delivery/notices.ts';
import { byId } from '../../store/table.ts';
import { type Handlers, NOTHING_TO_SAY } from './handler.ts';

export const agentHandlers: Handlers<'agents' | 'permissions'> = {
  'agents.presets': async ({ agents }) => ({ presets: await agents.presets() }),
  'agents.test': async ({ agents }, { runtime, prompt = true }) => {
    if (runtime.cwd?.trim()) return agents.test(runtime, { prompt });
    // As empty as the folder that a bot with these settings would get.
    const cwd = await mkdtemp(join(tmpdir(), 'routines-test-'));
    try {
      return await agents.test({ ...runtime, cwd }, { prompt });
    } finally {
      await rm(cwd, { recursive: true, force: true, maxRetries: 3 });
    }
  },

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
  'permissions.revoke': ({ permissions }, { id }) => {
    permissions.revoke(id);
    return NOTHING_TO_SAY;
  },
};
