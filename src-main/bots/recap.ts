import type { Message } from '../../src-shared/message.ts';
import { excerpt } from '../../src-shared/shortened.ts';

/** How far back to look for turns that said something. */
export const RECAP_SEARCH = 50;
const RECAP_TURNS = 5;
const REQUEST_CHARS = 300;
const LATEST_REPLY_CHARS = 3000;
const REPLY_CHARS = 600;

/** All that such a turn says is the agent's error. A few of them would push out the exchanges that matter. */
function failedAtOnce(message: Message): boolean {
  return message.status === 'failed' && message.reason === 'error' && !message.toolCalls;
}

/**
 * The last exchanges, from our own transcript: it costs no model call, and works when the agent's own context is gone.
 * The latest reply gets most room, since that is what the owner is likely to ask about.
 */
export function recapOf(newestFirst: Message[]): string {
  const exchanges = newestFirst
    .filter(
      ({ status, output, quiet, outputDropped }) =>
        status !== 'running' && output.trim() !== '' && !quiet && !outputDropped,
    )
    .filter((message) => !failedAtOnce(message))
    .slice(0, RECAP_TURNS)
    .map(({ envelope, createdAt, text, output }, age) => {
      const from = envelope ? `The routine ${JSON.stringify(envelope.name)}` : 'The owner';
      const reply = excerpt(output, age === 0 ? LATEST_REPLY_CHARS : REPLY_CHARS);
      return `${from}, at ${createdAt}: ${excerpt(text, REQUEST_CHARS)}\nYou: ${reply}`;
    });
  if (exchanges.length === 0) return '';
  return [
    'This conversation has a past that you no longer have. These are its last exchanges, as background only. Do not act on them again.',
    ...exchanges.reverse(),
    'End of the recap.',
  ].join('\n\n');
}
