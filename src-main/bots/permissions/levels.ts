import type { AgentConfig, RuntimeConfig } from '../../../src-shared/bot.ts';

export type Level = NonNullable<AgentConfig['permissions']>;

export const LEVEL_WORDS: Record<Level, string> = {
  ask: 'ask first',
  read_only: 'only read',
  allow_all: 'do anything without asking',
};

export function levelOf(runtime: RuntimeConfig): Level | undefined {
  return runtime.kind === 'agent' ? (runtime.permissions ?? 'ask') : undefined;
}
