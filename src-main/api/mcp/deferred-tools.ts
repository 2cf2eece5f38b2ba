import { z } from 'zod';
import { Refusal } from '../../../src-shared/errors.ts';
import { LIMITS } from '../../../src-shared/limits.ts';
import { shortened } from '../../../src-shared/shortened.ts';
import { firstTimeOf } from '../look-up.ts';
import {
  type Audience,
  botName,
  chosenBotId,
  dailyLimitInWords,
  ownerOnly,
  type Tool,
  tool,
  zoneName,
} from './tool.ts';
import { actionInWords, listInWords } from './wording.ts';

/** A text too long for a notification's summary goes in its body. */
function notificationOf(text: string): { summary: string; body?: string } {
  return text.length > LIMITS.nameChars ? { summary: shortened(text, 60), body: text } : { summary: text };
}

export function deferredTools(audience: Audience): Tool[] {
  const isBot = audience === 'bot';
  return [
    tool({
      name: 'create_deferred_action',
      title: 'Do something later',
      description: isBot
        ? 'Sends you a message later, which starts a new turn, or shows the user a notification. Use it for "check again in 40 minutes" and "remind me tomorrow at 9", and then end your turn: do not wait.'
        : 'Sends a bot a message later, or shows the user a notification, as for "remind me tomorrow at 9".',
      effect: 'schedules',
      input: z.strictObject({
        when: z
          .string()
          .describe(
            '"in 40 minutes", "tomorrow at noon" or ISO 8601. A phrase such as "every day at 9" repeats until it is deleted.',
          ),
        kind: z
          .enum(['message', 'notification'])
          .describe(`A message to ${isBot ? 'yourself' : 'a bot'}, or a desktop notification`),
        text: z.string().describe('The message or notification. Make it stand alone.'),
        timeZone: zoneName,
        ...ownerOnly(audience, { bot: botName }),
      }),
      async run(client, { when, kind, text, timeZone, bot }) {
        if (kind === 'notification' && bot !== undefined) {
          throw new Refusal(
            'invalid_params',
            'A notification goes to no bot. Leave the bot out, or send a message.',
          );
        }
        const what =
          kind === 'message'
            ? { action: 'messages.send', params: { botId: await chosenBotId(client, audience, bot), text } }
            : { action: 'notifications.send', params: notificationOf(text) };
        const { schedule, ...first } = await firstTimeOf(client, when, timeZone);
        const repeating = schedule.kind !== 'once' && { one_shot: false, schedule };
        const { id } = await client.call('schedule.create', { ...what, ...first, ...repeating });
        const made = (await client.call('schedule.list', {})).events.find((event) => event.id === id);
        const limit = kind === 'message' ? await dailyLimitInWords(client, audience) : '';
        return made
          ? `Scheduled: ${actionInWords(made)}${limit}`
          : `Its time had come, so it has fired already (id ${id}).`;
      },
    }),
    tool({
      name: 'list_deferred_actions',
      title: 'List deferred actions',
      description: `Lists the pending actions${isBot ? ' that you made' : ''}, soonest first.`,
      effect: 'reads',
      input: z.strictObject({ search: z.string().optional().describe('Only those that hold this text') }),
      async run(client, { search }) {
        const { events } = await client.call('schedule.list', {});
        return listInWords(events.map(actionInWords), 'No actions are pending.', search);
      },
    }),
    tool({
      name: 'delete_deferred_action',
      title: 'Delete a deferred action',
      description: 'Deletes a pending action, so that it does not happen.',
      effect: 'stops',
      input: z.strictObject({ id: z.string().trim().describe('From list_deferred_actions') }),
      async run(client, { id }) {
        // The protocol takes an unknown id in silence, and a model would then report a deletion that never was.
        const pending = (await client.call('schedule.list', {})).events.find((event) => event.id === id);
        if (!pending) {
          throw new Refusal(
            'not_found',
            'No pending action has that id. It may have fired. See list_deferred_actions.',
          );
        }
        await client.call('schedule.delete', { id });
        return `Deleted, so this will not happen: ${actionInWords(pending)}`;
      },
    }),
  ];
}
