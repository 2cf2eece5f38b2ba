import type { AgentPreset, AgentTest } from '../../../src-shared/agent.ts';
import type { AgentConfig } from '../../../src-shared/bot.ts';
import type { Clock } from '../../clock/clock.ts';
import type { Log } from '../../ports.ts';
import type { mcpServerFor } from '../mcp-launch.ts';
import type { Runtime } from './runtime.ts';

export interface AgentRuntime extends Runtime<'agent'> {
  close(): Promise<void>;
  presets(): Promise<AgentPreset[]>;
  test(config: AgentConfig, options: { prompt: boolean }): Promise<AgentTest>;
}

export interface AgentRuntimeOptions {
  environment(): Promise<NodeJS.ProcessEnv>;
  clock: Clock;
  log: Log;
  mcpServer(botToken: string): ReturnType<typeof mcpServerFor>;
}

// UNBUILT
export function createAgentRuntime(_options: AgentRuntimeOptions): AgentRuntime {
  const detail = 'Agents cannot be run yet.';
  return {
    capacity: 1,
    run: async () => ({ status: 'not_started', detail }),
    close: async () => {},
    presets: async () => [],
    test: async () => ({ ok: false, detail, models: [] }),
  };
}
