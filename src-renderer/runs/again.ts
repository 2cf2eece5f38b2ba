import type { Message } from '../../src-shared/message.ts';
import type { Run } from '../../src-shared/run.ts';
import { navigate } from '../app/navigation.ts';
import { attempt } from '../protocol/attempt.ts';

/** In the same folder, and shows the new run. */
export async function runAgain({ routineId, folder }: Run): Promise<boolean> {
  const reply = await attempt('routines.runNow', { id: routineId, folder });
  if (reply) navigate({ view: 'routine', routineId, runId: reply.run.id });
  return !!reply;
}

/** A routine's message goes as a run of its own, with its envelope, gate and grants. */
export async function sendAgain({ botId, text, routineId, folder, replyTo }: Message): Promise<boolean> {
  if (replyTo) return !!(await attempt('routines.reply', { runId: replyTo, text }));
  if (routineId) return !!(await attempt('routines.runNow', { id: routineId, folder }));
  return !!(await attempt('messages.send', { botId, text }));
}
