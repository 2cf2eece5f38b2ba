import { z } from 'zod';
import { instant } from '../../src-shared/fields.ts';
import type { Routine } from '../../src-shared/routine.ts';
import type { EndedRun } from '../../src-shared/run.ts';
import { MINUTE } from '../host/durations.ts';

export const healthSchema = z.object({
  failures: z.int(),
  /** The streak's last failure came before any message was posted, so a gate that works again ends it. */
  gateFailed: z.boolean(),
  lastSuccessAt: instant.nullable(),
  overdue: z.boolean(),
});

export type Health = z.output<typeof healthSchema>;

export const HEALTHY: Health = { failures: 0, gateFailed: false, lastSuccessAt: null, overdue: false };

export interface Assessment {
  health: Health;
  news?: 'failed' | 'recovered' | 'result' | undefined;
  turnOff?: boolean;
}

type Policy = Pick<Routine, 'notify' | 'turnOffAfterFailures'>;

/** What a run that has ended means for its routine. A streak of failures is news once, and so is its end. */
export function assess(health: Health, run: EndedRun, { notify, turnOffAfterFailures }: Policy): Assessment {
  const speaks = notify !== 'never';
  if (run.status === 'failed') {
    const failures = health.failures + 1;
    return {
      health: { ...health, failures, gateFailed: run.messageId === undefined },
      news: speaks && failures === 1 ? 'failed' : undefined,
      turnOff: failures >= (turnOffAfterFailures ?? Infinity),
    };
  }
  const gateWorked =
    run.status === 'skipped' && run.reason === 'gate' && (health.failures === 0 || health.gateFailed);
  if (run.status !== 'done' && !gateWorked) return { health };
  const recovered = speaks && (health.failures > 0 || health.overdue);
  const result = notify === 'results' && run.status === 'done' && !run.quiet;
  return {
    health: { ...HEALTHY, lastSuccessAt: run.endedAt },
    news: recovered ? 'recovered' : result ? 'result' : undefined,
  };
}

/** When the last success becomes too old. `countedFrom` stands in for it in a routine that is new or was off. */
export function overdueAt({ lastSuccessAt }: Health, countedFrom: string, warnAfterMinutes: number): number {
  return (
    Math.max(Date.parse(lastSuccessAt ?? countedFrom), Date.parse(countedFrom)) + warnAfterMinutes * MINUTE
  );
}
