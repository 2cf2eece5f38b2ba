import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { AgentTest } from '../../../src-shared/agent.ts';
import type { AgentConfig } from '../../../src-shared/bot.ts';
import { messageOf, Refusal } from '../../../src-shared/errors.ts';
import { LIMITS } from '../../../src-shared/limits.ts';
import { requireBot } from '../../bots/bots.ts';
import { revokeGrant } from '../../bots/permissions/grants.ts';
import type { Permissions } from '../../bots/permissions/permissions.ts';
import { requireReadableRules } from '../../bots/permissions/rules/rule.ts';
import { raiseNotice } from '../../delivery/notices.ts';
import type { Masks } from '../../host/masks.ts';
import { updateRoutine } from '../../runs/operations.ts';
import type { AgentRuntime } from '../../runtimes/agent/agent-runtime.ts';
import type { TurnSecrets } from '../../secrets/turn-secrets.ts';
import type { NewId } from '../../store/ids.ts';
import type { StoredRoutine } from '../../store/shapes.ts';
import type { Commit } from '../../store/store.ts';
import { type Handlers, NOTHING_TO_SAY } from './handler.ts';

interface Needs {
  agents: Pick<AgentRuntime, 'presets' | 'test'>;
  permissions: Permissions;
  turnSecrets: Pick<TurnSecrets, 'variablesOf'>;
  masks: Masks;
  newId: NewId;
}

function addRules(commit: Commit, routine: StoredRoutine, rules: string[]): void {
  requireReadableRules(rules, 'rules');
  const allow = [...new Set([...routine.allow, ...rules])];
  if (allow.length > LIMITS.allowed)
    throw new Refusal(
      'too_large',
      `A routine can have at most ${LIMITS.allowed} rules. Take one out first.`,
      'rules',
    );
  updateRoutine(commit, routine.id, { allow }, 'owner');
}

export function agentHandlers({
  agents,
  permissions,
  turnSecrets,
  masks,
  newId,
}: Needs): Handlers<'agents' | 'permissions'> {
  async function test(runtime: AgentConfig, secrets: string[], prompt: boolean): Promise<AgentTest> {
    const asker = {
      bot: { id: '', name: 'Test', secrets },
      message: { id: newId('msg') },
      signal: new AbortController().signal,
      track() {},
    };
    const variables = await turnSecrets.variablesOf(secrets, asker).catch((error: unknown) => {
      throw new Refusal('invalid_params', messageOf(error), 'secrets');
    });
    masks.learnVariables(runtime.env ?? {});
    const tried = await agents.test({ ...runtime, env: { ...runtime.env, ...variables } }, { prompt });
    return JSON.parse(JSON.stringify(tried), (_key, value: unknown) =>
      typeof value === 'string' ? masks.mask(value) : value,
    );
  }

  return {
    'agents.presets': async () => ({ presets: await agents.presets() }),
    'agents.test': async (_stored, { runtime, secrets = [], prompt = true }) => {
      if (runtime.cwd?.trim()) return test(runtime, secrets, prompt);
      // As empty as the folder that a bot with these settings would get.
      const cwd = await mkdtemp(join(tmpdir(), 'routines-test-'));
      try {
        return await test({ ...runtime, cwd }, secrets, prompt);
      } finally {
        await rm(cwd, { recursive: true, force: true, maxRetries: 3 });
      }
    },

    'permissions.list': ({ grants }) => ({ requests: permissions.list(), grants: [...grants.all()] }),
    'permissions.answer': (commit, { id, answer, rules }, { door }) => {
      if (rules && answer !== 'always')
        throw new Refusal(
          'invalid_params',
          'Rules go with the answer “always”. Give that, or leave them out.',
          'rules',
        );
      if (rules) addRules(commit, permissions.requireRoutineOf(commit, id), rules);
      const { botId, title } = permissions.answer(commit, id, rules ? 'allow_once' : answer);
      if (answer === 'always' && door !== 'window') {
        const undo = rules ? 'take that out of the routine’s rules' : 'revoke it';
        raiseNotice(commit, {
          summary: `${requireBot(commit, botId).name} was given a lasting permission`,
          body: `A program outside the window chose to always allow: ${rules?.join(', ') ?? title}. If that was not you, ${undo}.`,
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
