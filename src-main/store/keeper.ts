import { LowSync } from 'lowdb';
import { messageOf, Refusal } from '../../src-shared/errors.ts';
import { LIMITS } from '../../src-shared/limits.ts';
import type { Clock } from '../host/clock.ts';
import { Journal } from './journal.ts';
import { Ledgers } from './ledgers.ts';
import { emptyState, type Live, liveFrom, stateOf } from './live.ts';
import type { State } from './state.ts';
import type { Storage } from './storage.ts';

/** Carries the live state to disk: first the commit, then, with nothing waiting for them, history and the spare copy. */
export class Keeper {
  readonly journal = new Journal();
  readonly live: Live;
  readonly ledgers: Ledgers;
  readonly #storage: Storage;
  readonly #clock: Clock;
  readonly #database: LowSync<State>;
  readonly #onFault: (fault: string | null) => void;
  readonly #faults: { commit?: string; tidy?: string } = {};
  #tidying: NodeJS.Immediate | undefined;

  constructor(storage: Storage, clock: Clock, onFault: (fault: string | null) => void) {
    this.#storage = storage;
    this.#clock = clock;
    this.#onFault = onFault;
    this.#database = new LowSync(storage.state, emptyState(clock.now()));
    this.#database.read();
    this.live = liveFrom(this.#database.data, this.journal);
    this.ledgers = new Ledgers(this.live, storage.history);
  }

  /** Why saving does not work just now. */
  get fault(): string | null {
    return this.#faults.commit ?? this.#faults.tidy ?? null;
  }

  /** For requests that add text to the state. */
  requireRoom(): void {
    if (this.#storage.state.bytes < LIMITS.stateBytes) return;
    throw new Refusal(
      'too_large',
      `Routines, waiting messages and pending actions take up more than ${LIMITS.stateBytes / 2 ** 20} MiB. Shorten or delete some first.`,
    );
  }

  write(): void {
    const { latestClock } = this.live;
    latestClock.set(Math.max(latestClock.get(), this.#clock.now()));
    this.ledgers.dropFiled();
    this.#database.data = stateOf(this.live);
    this.#database.write();
    this.#setFault('commit', undefined);
    this.tidySoon();
  }

  commitFailed(cause: unknown): void {
    this.#setFault(
      'commit',
      `Routines cannot save to ${this.#storage.home} (${messageOf(cause)}), so nothing new can run.`,
    );
  }

  /** Inside a commit: makes it write even if nothing else changed, which is how a fault is found to be over. */
  retryIfFaulty(): void {
    if (this.#faults.commit) this.live.latestClock.set(this.live.latestClock.get());
    else if (this.#faults.tidy) this.tidySoon();
  }

  tidySoon(): void {
    this.#tidying ??= setImmediate(() => this.#tidy());
  }

  close(): void {
    this.#tidy();
    this.#storage.history.close();
  }

  #tidy(): void {
    clearImmediate(this.#tidying);
    this.#tidying = undefined;
    try {
      this.ledgers.fileEnded();
      this.#storage.state.keepCopy();
      this.#setFault('tidy', undefined);
    } catch (cause) {
      this.#setFault(
        'tidy',
        `Routines cannot save its history in ${this.#storage.home} (${messageOf(cause)}). Nothing is lost so far.`,
      );
    }
  }

  #setFault(kind: 'commit' | 'tidy', fault: string | undefined): void {
    const before = this.fault;
    this.#faults[kind] = fault;
    if (this.fault !== before) this.#onFault(this.fault);
  }
}
