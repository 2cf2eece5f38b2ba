import type { Notification } from '../src-shared/protocol.ts';
import type { Log } from './host/ports.ts';

export class Announcer {
  readonly #listeners = new Set<(notification: Notification) => void>();
  readonly #log: Log;

  constructor(log: Log) {
    this.#log = log;
  }

  listen(listener: (notification: Notification) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  announce(notification: Notification): void {
    for (const listener of this.#listeners) {
      try {
        listener(notification);
      } catch (error) {
        this.#log.error(`A listener failed on ${notification.type}`, error);
      }
    }
  }
}
