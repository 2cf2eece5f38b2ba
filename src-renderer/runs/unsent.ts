import type { Delivery } from '../../src-shared/channel.ts';
import type { Run } from '../../src-shared/run.ts';
import { MINUTE_MS } from '../time/wall.ts';

/** Every post waits for a moment. That is news once a try has failed, or a minute has passed. */
function isStuck({ status, tries, answer, at }: Delivery, now: number): boolean {
  if (status !== 'waiting') return status === 'failed';
  return (tries > 0 && answer !== undefined) || now - Date.parse(at) > MINUTE_MS;
}

/** What has not arrived of a run, for its row. */
export function unsentOf(run: Run, now: number): { words: string; hasFailed: boolean } | undefined {
  const stuck = run.deliveries.filter((delivery) => isStuck(delivery, now));
  if (stuck.length === 0) return undefined;
  const failed = stuck.filter(({ status }) => status === 'failed');
  const hasFailed = failed.length > 0;
  const names = new Set((hasFailed ? failed : stuck).map(({ name }) => name));
  return { words: `${hasFailed ? 'Not sent' : 'Not yet sent'} to ${[...names].join(', ')}`, hasFailed };
}
