import type { Clock } from '../../../src-main/host/clock.ts';

/** A wall clock and a monotonic clock that move only when told to, together or apart. */
export class ManualClock implements Clock {
  wall: number;
  elapsed = 0;
  timers = new Set<{ at: number; ring: () => void }>();
  rings = 0;

  constructor(start: string) {
    this.wall = Date.parse(start);
  }

  now = () => this.wall;
  monotonic = () => this.elapsed;

  setTimer(ms: number, ring: () => void) {
    const timer = { at: this.elapsed + ms, ring };
    this.timers.add(timer);
    return () => void this.timers.delete(timer);
  }

  /** Lets time pass, ringing each timer at its moment and letting `settle` finish what it started. */
  async advance(ms: number, settle: () => Promise<void> = async () => {}) {
    const end = this.elapsed + ms;
    for (;;) {
      const [timer] = [...this.timers].filter(({ at }) => at <= end).sort((a, b) => a.at - b.at);
      const step = Math.max(0, (timer?.at ?? end) - this.elapsed);
      this.elapsed += step;
      this.wall += step;
      if (!timer) return;
      this.timers.delete(timer);
      this.rings++;
      timer.ring();
      await settle();
    }
  }
}
