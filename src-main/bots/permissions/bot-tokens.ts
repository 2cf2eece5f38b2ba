import { randomUUID } from 'node:crypto';
import { Refusal } from '../../../src-shared/errors.ts';
import { LIMITS } from '../../../src-shared/limits.ts';
import { DAY, HOUR } from '../../host/durations.ts';

/** Who a bot's copy of `routines mcp` speaks for. No agent outlives the app, so tokens are never stored. */
export class BotTokens {
  readonly #bots = new Map<string, { token: string; changes: number[] }>();

  of(botId: string): string {
    return this.#entry(botId).token;
  }

  botIdOf(token: unknown): string {
    for (const [botId, entry] of this.#bots) if (entry.token === token) return botId;
    throw new Refusal(
      'forbidden',
      'This bot token is not known. A token ends when Routines stops; the next turn brings a new one.',
      'bot_token',
    );
  }

  /** A bot that schedules its own next turn is a loop, and only a rate can bound that. */
  requireAllowance(botId: string, now: number): void {
    const entry = this.#entry(botId);
    entry.changes = entry.changes.filter((at) => Math.abs(now - at) < DAY);
    const lastHour = entry.changes.filter((at) => Math.abs(now - at) < HOUR);
    if (lastHour.length < LIMITS.botChangesPerHour && entry.changes.length < LIMITS.botChangesPerDay) return;
    throw new Refusal(
      'rate_limited',
      `A bot can schedule or change at most ${LIMITS.botChangesPerHour} things an hour and ${LIMITS.botChangesPerDay} a day. Use one routine in place of many single actions, or ask the owner.`,
    );
  }

  spend(botId: string, now: number): void {
    this.#entry(botId).changes.push(now);
  }

  #entry(botId: string): { token: string; changes: number[] } {
    const entry = this.#bots.get(botId) ?? { token: randomUUID(), changes: [] };
    this.#bots.set(botId, entry);
    return entry;
  }
}
