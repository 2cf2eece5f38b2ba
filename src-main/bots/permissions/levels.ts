import type { AgentConfig, RuntimeConfig } from '../../../src-shared/bot.ts';
import { raiseNotice } from '../../delivery/notices.ts';
import type { StoredBot } from '../../store/shapes.ts';
import type { Commit } from '../../store/store.ts';

export type Level = NonNullable<AgentConfig['permissions']>;

export const LEVEL_WORDS: Record<Level, string> = {
  ask: 'ask first',
  read_only: 'only read',
  allow_all: 'do anything without asking',
};

export function levelOf(runtime: RuntimeConfig): Level | undefined {
  return runtime.kind === 'agent' ? (runtime.permissions ?? 'ask') : undefined;
}

/** Any program of the user's can reach the socket, an agent's shell included. It cannot do so unnoticed. */
export function tellOfLevelChange(commit: Commit, before: StoredBot | undefined, after: StoredBot): void {
  const from = before ? levelOf(before.runtime) : 'ask';
  const to = levelOf(after.runtime);
  if (!from || !to || from === to || (!before && to === 'read_only')) return;
  const was = before ? ` Before, it was to ${LEVEL_WORDS[from]}.` : '';
  raiseNotice(commit, {
    summary: `The permissions of ${after.name} were set outside the window`,
    body: `It is now to ${LEVEL_WORDS[to]}.${was} If that was not you, change it back.`,
    place: { view: 'bot', botId: after.id },
  });
}
