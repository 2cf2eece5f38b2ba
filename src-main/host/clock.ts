export interface Clock {
  /** The wall clock, in epoch milliseconds. It can jump either way. */
  now(): number;
  /** Never goes back. Whether it counts sleep differs between systems. */
  monotonic(): number;
  /** Returns a function that cancels the timer. */
  setTimer(ms: number, ring: () => void): () => void;
}

export const systemClock: Clock = {
  now: () => Date.now(),
  monotonic: () => performance.now(),
  setTimer(ms, ring) {
    const timer = setTimeout(ring, ms);
    return () => clearTimeout(timer);
  },
};
