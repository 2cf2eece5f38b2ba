import type { Bot, BotDraft, RuntimeKind } from '../../src-shared/bot.ts';
import type { Reply } from '../../src-shared/errors.ts';

export interface BotForm {
  name: string;
  kind: RuntimeKind;
  cwd: string;
  /** Rows and not lines of text, so that a value may hold anything. */
  env: { name: string; value: string }[];
}

export function botForm(bot: Bot | undefined): BotForm {
  const shell = bot?.runtime.kind === 'shell' ? bot.runtime : undefined;
  return {
    name: bot?.name ?? '',
    kind: bot?.runtime.kind ?? 'shell',
    cwd: shell?.cwd ?? '',
    env: Object.entries(shell?.env ?? {}).map(([name, value]) => ({ name, value })),
  };
}

export function readBotForm({ name, kind, cwd, env }: BotForm): Reply<BotDraft> {
  if (kind === 'reminder') return { name, runtime: { kind } };
  const variables = new Map<string, string>();
  for (const row of env) {
    const key = row.name.trim();
    if (!key && !row.value) continue;
    if (variables.has(key)) {
      return {
        error: { code: 'invalid_params', field: 'runtime.env', message: `${key} is set twice. Remove one.` },
      };
    }
    variables.set(key, row.value);
  }
  return {
    name,
    runtime: {
      kind: 'shell',
      ...(cwd.trim() && { cwd: cwd.trim() }),
      ...(variables.size > 0 && { env: Object.fromEntries(variables) }),
    },
  };
}
