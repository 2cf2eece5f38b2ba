import type { RuntimeKind } from './bot.ts';
import { DEFAULT_TIMEOUT_SECONDS } from './limits.ts';
import type { RoutineFields } from './routine.ts';

export type RoutineOptions = Omit<RoutineFields, 'botId' | 'name' | 'prompt' | 'schedule' | 'timeZone'>;

export function routineDefaults(kind: RuntimeKind): RoutineOptions {
  return {
    overlap: 'skip',
    missed: 'run_once',
    timeoutSeconds: DEFAULT_TIMEOUT_SECONDS,
    leaveRunning: false,
    enabled: true,
    startDate: null,
    endDate: null,
    skipDates: [],
    skipNext: false,
    maxLateMinutes: null,
    gate: null,
    gateTimeoutSeconds: 60,
    maxRunsPerDay: null,
    maxCostPerDay: null,
    retries: 0,
    retryDelaySeconds: 60,
    notify: kind === 'agent' ? 'results' : 'failures',
    deliver: [],
    pingUrl: null,
    secrets: [],
    turnOffAfterFailures: null,
    warnAfterMinutes: null,
  };
}
