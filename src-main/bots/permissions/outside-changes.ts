import type { Bot } from '../../../src-shared/bot.ts';
import type { Context } from '../../context.ts';
import { tellOwner } from '../../delivery/notices.ts';
import { LEVEL_WORDS, levelOf } from './levels.ts';

/** Any program of the user's can reach the socket, an agent's shell included. It cannot do so unnoticed. */
export function tellOfLevelChange(context: Context, before: Bot | undefined, after: Bot): void {
  const from = before ? levelOf(before.runtime) : 'ask';
  const to = levelOf(after.runtime);
  if (!from || !to || from === to || (!before && to === 'read_only')) return;
  const was = before ? ` Before, it was to ${LEVEL_WORDS[from]}.` : '';
  tellOwner(context, {
    summary: `The permissions of ${after.name} were set outside the window`,
    body: `It is now to ${LEVEL_WORDS[to]}.${was} If that was not you, change it back.`,
    place: { view: 'bot', botId: after.id },
  });
}
