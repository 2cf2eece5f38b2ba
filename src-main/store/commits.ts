import { messageOf, Refusal } from '../../src-shared/errors.ts';
import { isStorageFault } from './database.ts';
import { CannotEdit, type Commit, type Committed, type Store } from './store.ts';

/** The work around the events and requests of every commit. docs/architecture.md has the order and its reasons. */
export interface CommitPhases {
  /** Before the transaction. It may throw, and the commit then fails. */
  checkFiles(): void;
  first(commit: Commit): void;
  /** After the events and before the requests, so that no request overtakes a time that was already due. */
  due(commit: Commit): void;
  last(commit: Commit): void;
  committed(committed: Committed<unknown>): void;
  /** Says whether the cause has been mended, so that the commit is worth another try at once. */
  failed(cause: unknown): boolean;
  /** A fault of Routines' own. Its work was undone, and all else goes on. */
  onFault(this: void, subject: string, error: unknown): void;
}

type Phase = 'first' | 'due' | 'last';

const BEGIN_AGAIN = new Error('A phase of the commit failed.');

interface Job {
  /** Returns the function that answers its caller. */
  run(commit: Commit): () => void;
  reject(error: unknown): void;
}

function cannotSave(cause: unknown): Refusal {
  return new Refusal(
    'storage',
    `Nothing was changed, because Routines cannot save (${messageOf(cause)}). Free some disk space or make the data folder writable, then try again.`,
  );
}

/** Gathers the work of one turn of the event loop into one commit. */
export class Commits {
  readonly #store: Store;
  readonly #phases: CommitPhases;
  #events: Job[] = [];
  #requests: Job[] = [];
  #soon: NodeJS.Immediate | undefined;
  #state: 'new' | 'open' | 'closed' = 'new';

  constructor(store: Store, phases: CommitPhases) {
    this.#store = store;
    this.#phases = phases;
    store.onFault = phases.onFault;
  }

  /** Resolves once the change is on disk. If it throws or cannot be written, nothing has changed. */
  request<Result>(work: (commit: Commit) => Result): Promise<Result> {
    return this.#enqueue(this.#requests, work);
  }

  /**
   * For what has already happened, such as the end of a turn: `work` is tried again at every commit until one holds.
   * Resolves after the first try, with whether that one did.
   */
  record(subject: string, work: (commit: Commit) => void): Promise<boolean> {
    const contained = (commit: Commit): void => commit.contain(subject, () => work(commit));
    return this.#enqueue(this.#events, contained).then(
      () => true,
      () => false,
    );
  }

  /** Asks for a commit with no request in it. Nothing is written unless its phases change something. */
  soon(): void {
    if (this.#state === 'open') this.#soon ??= setImmediate(() => this.#commit());
  }

  /** The first commit. Until now, work only gathered. */
  open(): void {
    this.#state = 'open';
    this.#commit();
  }

  /** The last commit. Later work is refused. */
  close(): void {
    if (this.#state === 'open') this.#commit();
    this.#state = 'closed';
    clearImmediate(this.#soon);
  }

  #commit(): void {
    clearImmediate(this.#soon);
    this.#soon = undefined;
    const [events, requests] = [this.#events.splice(0), this.#requests.splice(0)];
    const faults = new Map<Phase, unknown>();
    const work = (commit: Commit): (() => void)[] => {
      this.#runPhase(commit, 'first', faults);
      const answers = events.map((job) => job.run(commit));
      this.#runPhase(commit, 'due', faults);
      for (const job of requests) answers.push(job.run(commit));
      this.#runPhase(commit, 'last', faults);
      return answers;
    };
    let committed;
    try {
      committed = this.#write(work);
    } catch (cause) {
      this.#events.unshift(...events);
      for (const job of events) job.reject(cannotSave(cause));
      for (const job of requests) this.#answerUnsaved(job, cannotSave(cause));
      return;
    }
    for (const effect of [...committed.effects, () => this.#phases.committed(committed)]) {
      try {
        effect();
      } catch (error) {
        this.#phases.onFault('', error);
      }
    }
    for (const answer of committed.result) answer();
  }

  /**
   * A fault undoes the phase by beginning the commit again without it. A savepoint around it would do the same, but
   * makes each one inside it take longer than the last.
   */
  #runPhase(commit: Commit, phase: Phase, faults: Map<Phase, unknown>): void {
    if (faults.has(phase)) return this.#phases.onFault('', faults.get(phase));
    try {
      return this.#phases[phase](commit);
    } catch (error) {
      if (isStorageFault(error)) throw error;
      faults.set(phase, error);
      throw BEGIN_AGAIN;
    }
  }

  #write<Result>(work: (commit: Commit) => Result): Committed<Result> {
    const tryOnce = (noEdits?: Refusal): Committed<Result> => {
      this.#phases.checkFiles();
      try {
        return this.#store.commit(work, noEdits);
      } catch (error) {
        if (error !== BEGIN_AGAIN) throw error;
        return tryOnce(noEdits);
      }
    };
    try {
      return tryOnce();
    } catch (cause) {
      const isMended = this.#phases.failed(cause);
      if (!isMended && !(cause instanceof CannotEdit)) throw cause;
      try {
        // An edit that cannot be saved must not hold up the runs, which need only the database.
        return tryOnce(isMended ? undefined : cannotSave(cause));
      } catch (again) {
        this.#phases.failed(again);
        throw again;
      }
    }
  }

  /** A request that needs no write still works, so the script that is filling the disk can be cancelled. */
  #answerUnsaved(job: Job, refusal: Refusal): void {
    try {
      const { result: answer, wrote } = this.#store.rehearse((commit) => job.run(commit));
      if (!wrote) return answer();
    } catch {
      // It is refused below.
    }
    job.reject(refusal);
  }

  #enqueue<Result>(queue: Job[], work: (commit: Commit) => Result): Promise<Result> {
    if (this.#state === 'closed')
      return Promise.reject(new Refusal('conflict', 'Routines has stopped. Start it and try again.'));
    return new Promise((resolve, reject) => {
      const run = (commit: Commit): (() => void) => {
        try {
          const result = commit.attempt(() => work(commit));
          return () => resolve(result);
        } catch (error) {
          if (isStorageFault(error)) throw error;
          return () => reject(error);
        }
      };
      queue.push({ run, reject });
      this.soon();
    });
  }
}
