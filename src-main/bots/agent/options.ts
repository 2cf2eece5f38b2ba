import type { Clock } from '../../clock/clock.ts';
import type { Log } from '../../ports.ts';
import type { mcpServerFor } from '../mcp-launch.ts';

export interface AgentRuntimeOptions {
  environment(this: void): Promise<NodeJS.ProcessEnv>;
  clock: Clock;
  log: Log;
  mcpServer(this: void, botToken: string): ReturnType<typeof mcpServerFor>;
}
