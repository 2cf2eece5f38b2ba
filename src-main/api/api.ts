import type { Reply } from '../../src-shared/errors.ts';
import type { Notification } from '../../src-shared/protocol.ts';
import type { DeferredCause } from '../runs/operations.ts';

/** Who is asking. */
export interface Caller {
  door: 'window' | 'socket' | 'deferred';
  /** Set by the core, never by a door, when the request carries a bot's token. */
  botId?: string;
  /** Set by the core when a deferred action is the caller. */
  deferred?: DeferredCause;
}

/** The core as its doors see it. Validation happens behind `call`, so a door passes on what it was given. */
export interface Api {
  /**
   * Never rejects. Changes are applied in the order of their calls, and those made in one turn of the event loop
   * share a commit. A read sees only what is already committed.
   */
  call(method: string, params: unknown, caller: Caller): Promise<Reply<object>>;
  /** Returns a function that stops listening. */
  listen(listener: (notification: Notification) => void): () => void;
}
