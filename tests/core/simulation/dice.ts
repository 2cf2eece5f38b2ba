import { EVERY_DAY } from '../support/world.ts';
import { OFFSETS } from './model.ts';

/** Every choice of a simulation, from one seed. */
export class Dice {
  #state: number;

  constructor(seed: number) {
    this.#state = (seed * 7919 + 1) % 2147483647;
    for (let warm = 0; warm < 5; warm++) this.below(2);
  }

  /** Park and Miller's generator. */
  below(limit: number) {
    this.#state = (this.#state * 48271) % 2147483647;
    return Math.floor((this.#state / 2147483647) * limit);
  }

  chance(percent: number) {
    return this.below(100) < percent;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)];
  }

  schedule() {
    if (this.chance(50)) return { kind: 'interval', minutes: this.pick([1, 2, 5, 7, 60, 90, 1440, 10_000]) };
    const days = EVERY_DAY.filter(() => this.chance(60));
    const times = ['00:00', '09:00', '09:01', '13:37', '23:59'].filter(() => this.chance(50));
    return {
      kind: 'weekly',
      days: days.length > 0 ? days : ['mon'],
      times: times.length > 0 ? times : ['12:00'],
    };
  }

  timing() {
    return { schedule: this.schedule(), timeZone: this.pick(Object.keys(OFFSETS)), enabled: this.chance(85) };
  }

  policies() {
    return {
      overlap: this.pick(['skip', 'queue']),
      missed: this.pick(['run_once', 'run_once', 'skip']),
      timeoutSeconds: this.pick([30, 200]),
      retries: this.pick([0, 0, 2]),
      retryDelaySeconds: 20,
      gate: this.pick([null, null, 'gate']),
      maxRunsPerDay: this.pick([null, null, 3]),
      maxLateMinutes: this.pick([null, null, 600]),
      skipNext: this.chance(10),
    };
  }
}
