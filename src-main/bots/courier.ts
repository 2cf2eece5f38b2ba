import type { Bot } from '../../src-shared/bot.ts';
import type { Message } from '../../src-shared/message.ts';
import { chargeCost } from '../budget/accounts.ts';
import type { Context } from '../context.ts';
import { formatInstant } from '../schedule/instants.ts';
import type { StoredBot, StoredMessage } from '../store/state.ts';
import { endMessage, type MessageEnding, openMessagesOf, publicMessage } from './conversation.ts';
import { isQuiet } from '../runtimes/reply.ts';
import { RunningTurn } from './running-turn.ts';
import type { Runtimes } from '../runtimes/runtime.ts';
import { afterTurn, type StopCause } from './turn-ending.ts';

function busyWith(bot: Bot, taken: StoredMessage[]): string {
  const [first] = taken;
  const what = first?.envelope ? `“${first.envelope.name}”` : 'a message from you';
  return `Waiting for ${bot.name}, which is busy with ${what}${taken.length > 1 ? ` and ${taken.length - 1} more` : ''}.`;
}

/** Delivers each bot's stored messages in order, as many at once as its runtime takes. */
export class Courier {
  readonly #context: Context;
  readonly #runtimes: Runtimes;
  readonly #turns = new Map<string, { turn: RunningTurn; recorded: Promise<boolean> }>();
  /** Messages between two tries. Each keeps its place, so that none overtakes it. */
  readonly #backingOff = new Set<string>();

  constructor(context: Context, runtimes: Runtimes) {
    this.#context = context;
    this.#runtimes = runtimes;
  }

  /** Inside a commit: begins every turn that can begin, and says of the others what they wait for. */
  dispatch(): void {
    for (const bot of this.#context.live.bots.all()) {
      const open = openMessagesOf(this.#context, bot.id);
      const taken = open.filter(({ id, status }) => status === 'running' || this.#backingOff.has(id));
      for (const message of open) {
        if (message.status !== 'pending' || this.#backingOff.has(message.id)) continue;
        if (bot.paused) this.#wait(message, `Waiting for ${bot.name} to be resumed.`);
        else if (taken.length < this.#runtimes[bot.runtime.kind].capacity)
          taken.push(this.#begin(bot, message));
        else this.#wait(message, busyWith(bot, taken));
      }
    }
  }

  /** The message with what its turn has written so far. */
  present(message: StoredMessage): Message {
    const running = message.status === 'running' ? this.#turns.get(message.id) : undefined;
    return { ...publicMessage(message), ...running?.turn.soFar() };
  }

  /** Resolves once the turn has ended, with whether that could be saved. */
  async stop(messageId: string, cause: StopCause): Promise<boolean> {
    const running = this.#turns.get(messageId);
    running?.turn.stop(cause);
    return running?.recorded ?? this.#context.live.messages.get(messageId)?.status !== 'running';
  }

  async stopAll(cause: StopCause): Promise<void> {
    await Promise.all([...this.#turns.keys()].map((id) => this.stop(id, cause)));
    await Promise.all(Object.values(this.#runtimes).map(async (runtime) => runtime.close?.()));
  }

  #wait(message: StoredMessage, detail: string): void {
    if (message.detail !== detail) this.#context.live.messages.put({ ...message, detail });
  }

  #begin(bot: StoredBot, { detail: _whatItWaitedFor, ...waiting }: StoredMessage): StoredMessage {
    const { live, journal, clock } = this.#context;
    const startedAt = formatInstant(clock.now());
    const message = live.messages.put({ ...waiting, status: 'running', tries: waiting.tries + 1, startedAt });
    // Recorded as started before the runtime sees it: after a crash it is failed, never replayed.
    journal.afterCommit(() => {
      const turn = new RunningTurn(this.#context, message, () =>
        this.#context.announcer.announce({ type: 'message.changed', message: this.present(message) }),
      );
      const recorded = this.#deliver(bot, message, turn).finally(() => {
        if (this.#turns.get(message.id)?.turn === turn) this.#turns.delete(message.id);
      });
      this.#turns.set(message.id, { turn, recorded });
    });
    return message;
  }

  async #deliver(bot: StoredBot, message: StoredMessage, turn: RunningTurn): Promise<boolean> {
    const { live, commits, clock, alarm } = this.#context;
    const result = await turn.run(this.#runtimes, bot);
    const next = afterTurn(message, result, turn.stopCause, turn.soFar());
    if ('ending' in next) {
      const endedAt = clock.now();
      return commits.record(() => this.#end(bot, message, next.ending, endedAt));
    }
    this.#backingOff.add(message.id);
    alarm.after(next.retryInMs, () => {
      this.#backingOff.delete(message.id);
      commits.soon();
    });
    const { startedAt: _never, ...unstarted } = message;
    return commits.record(() => live.messages.put({ ...unstarted, status: 'pending', detail: next.detail }));
  }

  #end(bot: Bot, message: StoredMessage, ending: MessageEnding, at: number): void {
    if (bot.runtime.kind !== 'agent') return endMessage(this.#context, message, ending, at);
    const turn = { ...message, unattended: message.envelope !== undefined, done: ending.status === 'done' };
    const quiet = turn.unattended && turn.done && isQuiet({ ...message, ...ending });
    endMessage(this.#context, message, quiet ? { ...ending, quiet } : ending, at);
    chargeCost(this.#context, turn, ending.usage);
  }
}
