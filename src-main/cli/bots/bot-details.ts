import type { AgentConfig, Bot } from '../../../src-shared/bot.ts';
import { DEFAULT_CONTEXT_TOKENS, DEFAULT_PERMISSION_SECONDS } from '../../../src-shared/limits.ts';
import { budgetInWords } from '../budget.ts';
import { counted } from '../../host/text.ts';
import { facts } from '../terminal/table.ts';
import { span } from '../terminal/times.ts';

export function botState(bot: Bot): string {
  if (bot.archived) return 'archived';
  return bot.paused ? 'paused' : 'ready';
}

function agentFacts(bot: Bot, agent: AgentConfig): [string, string][] {
  const {
    permissions = 'ask',
    permissionSeconds = DEFAULT_PERMISSION_SECONDS,
    maxContextTokens = DEFAULT_CONTEXT_TOKENS,
  } = agent;
  const used = `${(bot.contextTokens ?? 0).toLocaleString('en')} of ${counted(maxContextTokens, 'token')}`;
  return [
    ['Command', [agent.command, ...(agent.args ?? [])].join(' ')],
    ['Model', agent.model ?? "the agent's default"],
    [
      'Permissions',
      permissions === 'ask' ? `ask, and deny after ${span(permissionSeconds * 1000)}` : permissions,
    ],
    [
      'Self-scheduled',
      bot.maxSelfScheduledPerDay === null
        ? 'no limit'
        : `at most ${counted(bot.maxSelfScheduledPerDay, 'turn')} a day`,
    ],
    ['Context', bot.startsAfresh ? `${used}; the next turn starts afresh` : used],
  ];
}

export function botDetails(bot: Bot): Promise<string> {
  const { runtime } = bot;
  const place = runtime.kind === 'reminder' ? undefined : runtime;
  return facts([
    ['Name', bot.name],
    ['Id', bot.id],
    ['Kind', runtime.kind],
    ['State', botState(bot)],
    ['Folder', place && (place.cwd ?? '~')],
    // Their values are often keys.
    ['Variables', Object.keys(place?.env ?? {}).join(', ')],
    ...(runtime.kind === 'agent' ? agentFacts(bot, runtime) : []),
    ['Budget', budgetInWords(bot, bot.reportsCost)],
  ]);
}
