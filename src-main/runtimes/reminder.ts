import { messageOf } from '../../src-shared/errors.ts';
import type { Notifier } from '../host/ports.ts';
import { latenessOf } from './envelope.ts';
import type { Runtime } from './runtime.ts';

export function createReminderRuntime(notifier: Notifier): Runtime<'reminder'> {
  return {
    capacity: Infinity,
    async run({ bot, message }) {
      const { text, envelope, routineId, runId } = message;
      const late = latenessOf(message);
      try {
        await notifier.show({
          summary: envelope?.name ?? bot.name,
          body: [text, envelope?.gateOutput, late && `(${late} late)`].filter(Boolean).join('\n'),
          place: routineId ? { view: 'routine', routineId, runId } : { view: 'bot', botId: bot.id },
        });
        return { status: 'done' };
      } catch (error) {
        return { status: 'not_started', detail: `The notification could not be shown: ${messageOf(error)}` };
      }
    },
  };
}
