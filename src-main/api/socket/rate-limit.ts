import { Refusal } from '../../../src-shared/errors.ts';
import { METHODS } from '../../../src-shared/protocol.ts';
import { SOCKET_LIMITS } from './socket-limits.ts';

/** A client that asks no more than this is quiet, and is still served while another floods. */
const QUIET = { perSecond: 10, burst: 50 };
/** Every made-up namespace shares this one, so that there is a fixed number of buckets. */
const OTHER = 'other';

const namespaceOf = (method: string): string => method.split('.', 1)[0] ?? OTHER;
const NAMESPACES = new Set(Object.keys(METHODS).map(namespaceOf));

/** Returns the refusal for a request past the limit. `now` is monotonic, in milliseconds. */
export type Admit = (method: string, now: number) => Refusal | undefined;

class Bucket {
  readonly #perSecond: number;
  readonly #burst: number;
  #tokens: number;
  #filledAt = -Infinity;

  constructor(perSecond: number, burst: number) {
    this.#perSecond = perSecond;
    this.#burst = burst;
    this.#tokens = burst;
  }

  take(now: number, overdraft = 0): boolean {
    this.#tokens = Math.min(this.#burst, this.#tokens + ((now - this.#filledAt) / 1000) * this.#perSecond);
    this.#filledAt = now;
    if (this.#tokens + overdraft < 1) return false;
    this.#tokens -= 1;
    return true;
  }
}

/** One bucket for each namespace, shared by all clients so that connecting again gains nothing. */
export class RateLimits {
  readonly #perSecond: number;
  readonly #buckets = new Map<string, Bucket>();

  /** `setting` is the value of ROUTINES_RATE_LIMIT. */
  constructor(setting: string | undefined) {
    const text = setting?.trim() || String(SOCKET_LIMITS.requestsPerSecond);
    if (!/^\d{1,9}$/.test(text)) {
      throw new Refusal(
        'invalid_params',
        `ROUTINES_RATE_LIMIT is "${text}". Set it to a whole number of requests a second, or to 0 for no limit.`,
      );
    }
    this.#perSecond = Number(text);
  }

  forClient(): Admit {
    if (this.#perSecond === 0) return () => undefined;
    const quiet = new Bucket(QUIET.perSecond, QUIET.burst);
    return (method, now) => {
      const namespace = NAMESPACES.has(namespaceOf(method)) ? namespaceOf(method) : OTHER;
      // Only quiet clients may overdraw, so a flood cannot take the last second's worth.
      if (this.#bucket(namespace).take(now, quiet.take(now) ? this.#perSecond : 0)) return undefined;
      return new Refusal(
        'rate_limited',
        `Too many ${namespace} requests: the limit is ${this.#perSecond} a second. ` +
          'Slow down, or start Routines with ROUTINES_RATE_LIMIT=0.',
      );
    };
  }

  #bucket(namespace: string): Bucket {
    const bucket =
      this.#buckets.get(namespace) ??
      new Bucket(this.#perSecond, this.#perSecond * SOCKET_LIMITS.burstSeconds);
    this.#buckets.set(namespace, bucket);
    return bucket;
  }
}
