import { isDeepStrictEqual } from 'node:util';
import { DEFAULT_CONTEXT_TOKENS } from '../../src-shared/limits.ts';
import type { Message } from '../../src-shared/message.ts';
import type { Context } from '../context.ts';
import type { StoredBot } from '../store/state.ts';
import type { AgentLink } from '../runtimes/agent-turn.ts';
import { envelopeInWords, promptFor } from '../runtimes/envelope.ts';
import { RECAP_SEARCH, recapOf } from './recap.ts';
import type { TurnLog } from './turn-log.ts';

/** Why the stored context is not to be carried on, if it is not. */
function whyAfresh({ session, startsAfresh, runtime }: StoredBot): string | undefined {
  const most = (runtime.kind === 'agent' ? runtime.maxContextTokens : undefined) ?? DEFAULT_CONTEXT_TOKENS;
  if (startsAfresh) return 'You asked for a fresh start.';
  if (session && session.contextTokens > most)
    return `Its context had grown past ${most.toLocaleString('en')} tokens.`;
  return session?.givenUp;
}

export function linkAgent(
  context: Context,
  bot: StoredBot,
  message: Message,
  log: TurnLog,
  over: AbortSignal,
): AgentLink {
  const { live, ledgers, commits, permissions, botTokens } = context;
  const planned = whyAfresh(bot);
  const recapNow = (): string =>
    recapOf(ledgers.messages.page({ parent: bot.id, before: message.id, limit: RECAP_SEARCH }));
  let meetsWish = bot.startsAfresh;
  return {
    prompt: promptFor(message),
    envelope: envelopeInWords(message),
    session: planned ? undefined : bot.session,
    botToken: botTokens.of(bot.id),
    recap: recapNow,
    startAfresh(why, recap = recapNow()) {
      if (recap || bot.session)
        log.set({ freshStart: { why: planned ?? why ?? 'Its earlier context is gone.', recap } });
      return recap;
    },
    keepSession(session) {
      // A wish for a fresh start that came during this turn, or after it, is for the next.
      const isMet = meetsWish;
      meetsWish = false;
      void commits.record(() => {
        const current = live.bots.get(bot.id);
        if (!current || isDeepStrictEqual(current.session, session)) return;
        live.bots.put({ ...current, session, startsAfresh: isMet ? undefined : current.startsAfresh });
      });
    },
    keepProcess(agentProcess) {
      void commits.record(() => {
        const current = live.bots.get(bot.id);
        if (current && current.agentProcess !== agentProcess) live.bots.put({ ...current, agentProcess });
      });
    },
    showTool: (call) => log.showTool(call),
    note: (text) => log.add('notes', text),
    reply: () => log.read(),
    setUsage: (usage) => log.set({ usage }),
    async mayUse(use) {
      const denial = await permissions.decide(bot, message, use, over);
      if (denial !== undefined) log.add('denied', `${use.title} (${denial})`);
      return denial === undefined;
    },
  };
}
