import type { RuntimeKind } from '../../src-shared/bot.ts';
import { messageOf } from '../../src-shared/errors.ts';
import { SECOND } from '../host/durations.ts';
import type { Context } from '../context.ts';
import type { StoredBot, StoredMessage } from '../store/state.ts';
import { publicMessage } from './conversation.ts';
import { linkAgent } from './agent-context.ts';
import type { Runtimes, Turn, TurnResult } from '../runtimes/runtime.ts';
import type { StopCause } from './turn-ending.ts';
import { TurnLog, type TurnSoFar } from './turn-log.ts';

/** Growing output is announced at most this often, and never committed. */
const OUTPUT_EVERY_MS = 100;

/** A runtime that has not ended its turn this long after being told to is given up on. */
const STOP_PATIENCE_MS = 15 * SECOND;

function runOn<Kind extends RuntimeKind>(
  runtimes: Runtimes,
  kind: Kind,
  turn: Turn<Kind>,
): Promise<TurnResult> {
  return runtimes[kind].run(turn);
}

/** A turn between its runtime getting it and giving it back: its time limit, its output so far, and its stop. */
export class RunningTurn {
  stopCause: StopCause | undefined;
  readonly #context: Context;
  readonly #message: StoredMessage;
  readonly #onOutput: () => void;
  readonly #log = new TurnLog(() => this.#announceSoon());
  readonly #over = new AbortController();
  readonly #abort = new AbortController();
  readonly #result = Promise.withResolvers<TurnResult>();
  #cancelDeadline: (() => void) | undefined;
  #cancelAnnouncement: (() => void) | undefined;
  #ended = false;

  constructor(context: Context, message: StoredMessage, onOutput: () => void) {
    this.#context = context;
    this.#message = message;
    this.#onOutput = onOutput;
  }

  /** Never rejects. */
  async run(runtimes: Runtimes, bot: StoredBot): Promise<TurnResult> {
    const { timeoutSeconds, leaveRunning } = this.#message.turn;
    this.#cancelDeadline = this.#context.alarm.limit(timeoutSeconds * SECOND, () => this.stop('timeout'));
    const message = publicMessage(this.#message);
    try {
      const running = runOn(runtimes, bot.runtime.kind, {
        bot,
        config: bot.runtime,
        message,
        leaveRunning,
        signal: this.#abort.signal,
        write: (text) => this.#log.write(text),
        agent:
          bot.runtime.kind === 'agent'
            ? linkAgent(this.#context, bot, message, this.#log, this.#over.signal)
            : undefined,
        track: (process) => this.#amend(({ turn }) => ({ turn: { ...turn, process } })),
        showWait: (detail) => this.#amend(() => ({ detail })),
      });
      return await Promise.race([running, this.#result.promise]);
    } catch (error) {
      this.#context.log.error(`The runtime of ${bot.name} failed`, error);
      return { status: 'failed', reason: 'error', detail: messageOf(error) };
    } finally {
      this.#ended = true;
      this.#over.abort();
      this.#cancelDeadline();
      this.#cancelAnnouncement?.();
    }
  }

  stop(cause: StopCause): void {
    if (this.stopCause || this.#ended) return;
    this.stopCause = cause;
    this.#cancelDeadline?.();
    this.#cancelDeadline = this.#context.alarm.after(STOP_PATIENCE_MS, () =>
      this.#result.resolve({ status: 'failed', reason: 'error', detail: 'It did not stop when asked.' }),
    );
    this.#abort.abort();
    this.#over.abort();
  }

  soFar(): TurnSoFar {
    return this.#log.read();
  }

  #announceSoon(): void {
    if (this.#ended) return;
    this.#cancelAnnouncement ??= this.#context.alarm.after(OUTPUT_EVERY_MS, () => {
      this.#cancelAnnouncement = undefined;
      this.#onOutput();
    });
  }

  #amend(change: (message: StoredMessage) => Partial<Pick<StoredMessage, 'turn' | 'detail'>>): void {
    const { live, commits } = this.#context;
    void commits.record(() => {
      const message = live.messages.get(this.#message.id);
      if (message?.status === 'running') live.messages.put({ ...message, ...change(message) });
    });
  }
}
