import type { Clock } from './clock.ts';

/** Timers miss sleep and clock changes, and wake events can be lost, so the wall clock is asked at least this often. */
export const LONGEST_WAIT_MS = 30_000;

/** A timer that rings this much later than it was set for has slept. */
const OVERSLEPT_MS = 5000;

/** A time limit that is noticed this late was passed during a stall, and what came in meanwhile is still unread. */
const STALLED_MS = 250;
const AFTER_STALL_MS = 1000;

interface Deadline {
  awake: number;
  ring: () => void;
  /** It wakes nobody, and rings at the first regular wake-up after its time. */
  lax: boolean;
}

/** The core's one timer. It serves the next due time, by the wall clock, and every deadline, by time awake. */
export class Alarm {
  readonly #clock: Clock;
  readonly #onRing: () => void;
  readonly #onFault: (error: unknown) => void;
  readonly #deadlines = new Set<Deadline>();
  #dueAt = Infinity;
  #awake = 0;
  #lastRead: number;
  #timer: { ringsAt: number; cancel: () => void } | undefined;
  #stopped = false;

  /** A deadline that throws is handed to `onFault`, and keeps no other from ringing. */
  constructor(clock: Clock, onRing: () => void, onFault: (error: unknown) => void) {
    this.#onFault = onFault;
    this.#clock = clock;
    this.#onRing = onRing;
    this.#lastRead = clock.monotonic();
  }

  /** Milliseconds that the computer has been awake since this alarm was made. */
  awake(): number {
    const now = this.#clock.monotonic();
    // Windows and macOS count sleep in the monotonic clock. There it shows as a timer that is long overdue.
    const slept = this.#timer !== undefined && now > this.#timer.ringsAt + OVERSLEPT_MS;
    if (!slept) this.#awake += now - this.#lastRead;
    this.#lastRead = now;
    return this.#awake;
  }

  /** Rings when the wall clock reaches `instant`, which replaces the one set before. */
  setFor(instant: number): void {
    this.#dueAt = instant;
    this.#ringWithin(instant - this.#clock.now());
  }

  /** Calls `ring` after this much time awake. Returns a function that cancels it. */
  after(ms: number, ring: () => void, { lax = false } = {}): () => void {
    const deadline = { awake: this.awake() + ms, ring, lax };
    this.#deadlines.add(deadline);
    this.#ringWithin(lax ? Infinity : ms);
    return () => void this.#deadlines.delete(deadline);
  }

  /** As `after`, for work that may have ended in time while this program was stalled. Its news is read first. */
  limit(ms: number, ring: () => void): () => void {
    const due = this.awake() + ms;
    let cancel = this.after(ms, () => {
      if (this.awake() - due < STALLED_MS) ring();
      else cancel = this.after(AFTER_STALL_MS, ring);
    });
    return () => cancel();
  }

  ring(): void {
    if (this.#stopped) return;
    const awake = this.awake();
    this.#timer?.cancel();
    this.#timer = undefined;
    // A due time rings once. Whoever handles it sets the next.
    if (this.#dueAt <= this.#clock.now()) this.#dueAt = Infinity;

    let wait = this.#dueAt - this.#clock.now();
    const reached: Deadline[] = [];
    for (const deadline of this.#deadlines) {
      if (deadline.awake <= awake) reached.push(deadline);
      else if (!deadline.lax) wait = Math.min(wait, deadline.awake - awake);
    }
    this.#ringWithin(wait);
    for (const deadline of reached) {
      try {
        if (this.#deadlines.delete(deadline)) deadline.ring();
      } catch (error) {
        this.#onFault(error);
      }
    }
    this.#onRing();
  }

  stop(): void {
    this.#stopped = true;
    this.#timer?.cancel();
  }

  #ringWithin(ms: number): void {
    const wait = Math.min(Math.max(0, Math.ceil(ms)), LONGEST_WAIT_MS);
    const ringsAt = this.#clock.monotonic() + wait;
    if (this.#stopped || (this.#timer && this.#timer.ringsAt <= ringsAt)) return;
    this.#timer?.cancel();
    this.#timer = { ringsAt, cancel: this.#clock.setTimer(wait, () => this.ring()) };
  }
}
