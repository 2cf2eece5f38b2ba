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

  weighted<T>(choices: readonly [weight: number, choice: T][]): T {
    let left = this.below(choices.reduce((sum, [weight]) => sum + weight, 0));
    return choices.find(([weight]) => (left -= weight) < 0)![1];
  }
}
