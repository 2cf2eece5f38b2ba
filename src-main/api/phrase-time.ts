import { Refusal } from '../../src-shared/errors.ts';
import type { Schedule } from '../../src-shared/schedule.ts';
import type { Requests } from './socket/client.ts';

/** The first time that a phrase means, with its zone's offset, and the schedule that it was read as. */
export async function firstTimeOf(
  client: Requests,
  text: string,
  zone?: string,
): Promise<{ at: string; schedule: Schedule; timeZone: string }> {
  const { schedule, timeZone } = await client.call('routines.parse', { text, timeZone: zone });
  const [at] = (await client.call('routines.preview', { schedule, timeZone, count: 1 })).localTimes;
  if (!at) throw new Refusal('invalid_params', 'That time has just passed. Give a later one.');
  return { at, schedule, timeZone };
}
