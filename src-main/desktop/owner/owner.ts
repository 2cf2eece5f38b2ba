import { Refusal, type Reply } from '../../../src-shared/errors.ts';
import type { Notification } from '../../../src-shared/protocol.ts';
import type { Api, Caller } from '../../api/api.ts';
import type { Log } from '../../host/ports.ts';
import type { Service } from '../../api/service.ts';
import type { DaemonLink } from './daemon-link.ts';

/** Longer than a service manager takes to restart the daemon, and far too short to make any due time late. */
export const GRACE_MS = 15_000;
const RETRY_MS = 500;

const WAITING = `The daemon has stopped. If it is not back within ${GRACE_MS / 1000} seconds, the app takes over.`;
const TOOK_OVER = {
  summary: 'The app now runs your routines',
  body: 'The daemon stopped and did not come back. To hand them back, quit the app and start the daemon.',
};

/** With no service there is no log file: the daemon's is not ours to write. */
const CONSOLE: Log = { debug() {}, info: console.log, error: console.error };

export interface OwnerOptions {
  /** Rejects with a `conflict` while another program holds the data folder. */
  startService(): Promise<Service>;
  linkToDaemon(): Promise<DaemonLink | undefined>;
  /** Another core answers from now on, so what was read from the one before may be stale. */
  onChange(): void;
  /** The daemon went away and the app cannot take over. */
  onFailure(error: unknown): void;
}

type State = { is: 'app'; service: Service } | { is: 'daemon'; link: DaemonLink } | { is: 'nobody' };

/** Whoever runs the routines, as one `Api`: this app, or a daemon for as long as there is one. */
export class Owner implements Api {
  readonly #options: OwnerOptions;
  readonly #listeners = new Set<(notification: Notification) => void>();
  readonly #started = Promise.withResolvers<void>();
  #state: State = { is: 'nobody' };
  #searching: Promise<unknown> = Promise.resolve();
  #stopping = false;

  constructor(options: OwnerOptions) {
    this.#options = options;
  }

  get is(): State['is'] {
    return this.#state.is;
  }

  get service(): Service | undefined {
    return this.#state.is === 'app' ? this.#state.service : undefined;
  }

  get log(): Log {
    return this.service?.log ?? CONSOLE;
  }

  /** Calls wait for `start`. */
  async call(method: string, params: unknown, caller: Caller): Promise<Reply<object>> {
    await this.#started.promise;
    return this.#api?.call(method, params, caller) ?? { error: new Refusal('storage', WAITING).toJSON() };
  }

  listen(listener: (notification: Notification) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  async start(): Promise<void> {
    // Whoever holds the folder and does not answer may be just starting or stopping.
    await (this.#searching = this.#search({ takeOverAfter: 0, giveUpAfter: GRACE_MS }));
    this.#started.resolve();
  }

  /** Stops the app's own core. A daemon is left running. */
  async stop(): Promise<void> {
    this.#stopping = true;
    await this.#searching.catch(() => {});
    if (this.#state.is === 'daemon') this.#state.link.close();
    await this.service?.stop();
  }

  get #api(): Api | undefined {
    return this.#state.is === 'daemon' ? this.#state.link.api : this.service?.api;
  }

  #announce(notification: Notification): void {
    for (const listener of this.#listeners) listener(notification);
  }

  async #search({
    takeOverAfter,
    giveUpAfter,
  }: Record<'takeOverAfter' | 'giveUpAfter', number>): Promise<void> {
    const began = performance.now();
    const waited = (): number => performance.now() - began;
    while (!this.#stopping) {
      const link = await this.#options.linkToDaemon();
      if (link) {
        void link.closed.then(() => this.#lose());
        return this.#become({ is: 'daemon', link });
      }
      try {
        if (waited() >= takeOverAfter) {
          return this.#become({ is: 'app', service: await this.#options.startService() });
        }
      } catch (error) {
        const isHeld = error instanceof Refusal && error.code === 'conflict';
        if (!isHeld || waited() >= giveUpAfter) throw error;
      }
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }

  #become(state: State): void {
    this.#state = state;
    this.#api?.listen((notification) => this.#announce(notification));
  }

  #lose(): void {
    if (this.#stopping) return;
    this.#state = { is: 'nobody' };
    this.#announce({ type: 'app.storage', fault: WAITING });
    // A daemon that hangs on to the folder and never answers runs nothing, and the owner must hear of it.
    this.#searching = this.#search({ takeOverAfter: GRACE_MS, giveUpAfter: 4 * GRACE_MS }).then(
      () => {
        if (this.#stopping) return;
        this.service?.tell(TOOK_OVER);
        this.#options.onChange();
      },
      (error: unknown) => this.#options.onFailure(error),
    );
  }
}
