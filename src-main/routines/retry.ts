import type { Routine } from '../../src-shared/routine.ts';
import type { FailReason } from '../../src-shared/run.ts';
import { DAY, SECOND } from '../host/durations.ts';

/** After a stop nobody knows how much was done, and what was denied would only be asked for again. */
const FINAL: FailReason[] = ['app_stopped', 'denied'];

/** How long to wait before another attempt, or nothing when the run is to fail. */
export function retryDelay(
  { retries, retryDelaySeconds, archived }: Pick<Routine, 'retries' | 'retryDelaySeconds' | 'archived'>,
  attempts: number,
  reason: FailReason,
): number | undefined {
  if (archived || attempts > retries || FINAL.includes(reason)) return undefined;
  return Math.min(retryDelaySeconds * SECOND * 2 ** (attempts - 1), DAY);
}
