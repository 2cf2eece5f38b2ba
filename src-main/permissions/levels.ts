import type { ToolKind } from '../../src-shared/agent.ts';
import type { AgentConfig, RuntimeConfig } from '../../src-shared/bot.ts';

export type Level = NonNullable<AgentConfig['permissions']>;

export const LEVEL_WORDS: Record<Level, string> = {
  ask: 'ask first',
  read_only: 'only read',
  allow_all: 'do anything without asking',
};

const READING: ToolKind[] = ['read', 'search', 'think'];

export function levelOf(runtime: RuntimeConfig): Level | undefined {
  return runtime.kind === 'agent' ? (runtime.permissions ?? 'ask') : undefined;
}

/** A grant stands in for the owner's answer, so it counts only where the owner would be asked. */
export function rule(level: Level, kind: ToolKind, granted: boolean): 'allow' | 'deny' | 'ask' {
  if (level === 'allow_all') return 'allow';
  if (level === 'read_only') return READING.includes(kind) ? 'allow' : 'deny';
  return granted ? 'allow' : 'ask';
}
