import { messageOf, Refusal } from '../../src-shared/errors.ts';
import type { Journal } from './journal.ts';

/** The work that surrounds the requests of every commit. */
export interface CommitSteps {
  /** Brings the state up to the present, so that no request overtakes a time that was already due. */
  before(): void;
  /** Acts on what the requests changed, such as beginning the turn of a message just posted. */
  after(): void;
  /** Makes the state durable, or throws. */
  write(): void;
  /** The state is on disk. `effects` is what waited for that. */
  committed(effects: (() => void)[]): void;
  failed(cause: unknown): void;
  /** Inside the commit: a step or recorded work threw, and was undone. */
  broke(error: unknown): void;
}

interface Job {
  /** Runs the work, and returns the function that answers its caller. */
  run(): () => void;
  reject(error: unknown): void;
}

/**
 * Gathers the changes of one turn of the event loop into one commit. A commit is synchronous from its first change to
 * its fsync, so nothing can ever read a change that is not on disk.
 */
export class Commits {
  readonly #journal: Journal;
  readonly #steps: CommitSteps;
  #facts: Job[] = [];
  #requests: Job[] = [];
  #soon: NodeJS.Immediate | undefined;
  #phase: 'new' | 'open' | 'closed' = 'new';

  constructor(journal: Journal, steps: CommitSteps) {
    this.#journal = journal;
    this.#steps = steps;
  }

  /** Resolves once the change is on disk. If it throws or cannot be written, nothing has changed. */
  request<Result>(work: () => Result): Promise<Result> {
    return this.#enqueue(this.#requests, work);
  }

  /**
   * For what has already happened, such as the end of a turn: `work` is tried again at every commit until one holds.
   * Resolves after the first try, with whether that one did.
   */
  record(work: () => void): Promise<boolean> {
    return this.#enqueue(this.#facts, () => this.#guarded(work)).then(
      () => true,
      () => false,
    );
  }

  /** Asks for a commit with no request in it, for the steps' sake. Nothing is written unless they change something. */
  soon(): void {
    if (this.#phase === 'open') this.#soon ??= setImmediate(() => this.#commit());
  }

  /** The first commit. Until now, work only gathered. */
  open(): void {
    this.#phase = 'open';
    this.#commit();
  }

  /** The last commit. Later work is refused. */
  close(): void {
    this.#commit();
    this.#phase = 'closed';
    clearImmediate(this.#soon);
  }

  #commit(): void {
    clearImmediate(this.#soon);
    this.#soon = undefined;
    const facts = this.#facts.splice(0);
    const requests = this.#requests.splice(0);
    const rollBack = this.#journal.savepoint();
    const answers = facts.map((job) => job.run());
    this.#guarded(() => this.#steps.before());
    for (const job of requests) answers.push(job.run());
    this.#guarded(() => this.#steps.after());
    try {
      if (this.#journal.hasChanges) this.#steps.write();
    } catch (cause) {
      rollBack();
      this.#facts.unshift(...facts);
      this.#fail(cause, facts, requests);
      return;
    }
    this.#steps.committed(this.#journal.close());
    for (const answer of answers) answer();
  }

  /** A bug in work that has no caller must not block the requests that could get the owner out of it. */
  #guarded(work: () => void): void {
    try {
      this.#journal.attempt(work);
    } catch (error) {
      this.#steps.broke(error);
    }
  }

  #enqueue<Result>(queue: Job[], work: () => Result): Promise<Result> {
    if (this.#phase === 'closed')
      return Promise.reject(new Refusal('conflict', 'Routines has stopped. Start it and try again.'));
    return new Promise((resolve, reject) => {
      const run = (): (() => void) => {
        try {
          const result = this.#journal.attempt(work);
          return () => resolve(result);
        } catch (error) {
          return () => reject(error);
        }
      };
      queue.push({ run, reject });
      this.soon();
    });
  }

  #fail(cause: unknown, facts: Job[], requests: Job[]): void {
    const refusal = new Refusal(
      'storage',
      `Nothing was changed, because Routines cannot save (${messageOf(cause)}). Free some disk space or make the data folder writable, then try again.`,
    );
    this.#steps.failed(cause);
    for (const job of facts) job.reject(refusal);
    // A request that needs no write still works, so the script that is filling the disk can be cancelled.
    for (const job of requests) {
      const rollBack = this.#journal.savepoint();
      const answer = job.run();
      if (this.#journal.hasChanges) job.reject(refusal);
      else answer();
      rollBack();
    }
  }
}
