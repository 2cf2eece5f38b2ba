import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { requireBot } from '../../bots/bots.ts';
import { revokeGrant } from '../../bots/permissions/grants.ts';
import type { Permissions } from '../../bots/permissions/permissions.ts';
import { raiseNotice } from '../../delivery/notices.ts';
import type { AgentRuntime } from '../../runtimes/agent/agent-runtime.ts';
import { type Handlers, NOTHING_TO_SAY } from './handler.ts';

interface Needs {
  agents: Pick<AgentRuntime, 'presets' | 'test'>;
  permissions: Permissions;
}

export function agentHandlers({ agents, permissions }: Needs): Handlers<'agents' | 'permissions'> {
  return {
    'agents.presets': async () => ({ presets: await agents.presets() }),
    'agents.test': async (_stored, { runtime, prompt = true }) => {
      if (runtime.cwd?.trim()) return agents.test(runtime, { prompt });
      // As empty as the folder that a bot with these settings would get.
      const cwd = await mkdtemp(join(tmpdir(), 'routines-test-'));
      try {
        return await agents.test({ ...runtime, cwd }, { prompt });
      } finally {
        await rm(cwd, { recursive: true, force: true, maxRetries: 3 });
      }
    },

    'permissions.list': ({ grants }) => ({ requests: permissions.list(), grants: [...grants.all()] }),
    'permissions.answer': (commit, { id, answer }, { door }) => {
      const { botId, title } = permissions.answer(commit, id, answer);
      if (answer === 'always' && door !== 'window') {
        raiseNotice(commit, {
          summary: `${requireBot(commit, botId).name} was given a lasting permission`,
          body: `A program outside the window chose to always allow: ${title}. If that was not you, revoke it.`,
          place: { view: 'bot', botId },
        });
      }
      return NOTHING_TO_SAY;
    },
    'permissions.revoke': (commit, { id }) => {
      revokeGrant(commit, id);
      return NOTHING_TO_SAY;
    },
  };
}
