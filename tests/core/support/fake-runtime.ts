import type { Turn, TurnResult } from '../../../src-main/runtimes/runtime.ts';

export type FakeTurn = Turn & { end(result?: TurnResult): void; ended: boolean };

/** Turns stay open until the test ends them, unless `answer` says how. */
export class FakeRuntime {
  capacity = 4;
  turns: FakeTurn[] = [];
  answer: ((turn: Turn) => TurnResult | undefined) | undefined;
  ignoresStop = false;

  get open() {
    return this.turns.filter((turn) => !turn.ended);
  }

  run(given: Turn): Promise<TurnResult> {
    return new Promise((resolve) => {
      const turn: FakeTurn = {
        ...given,
        ended: false,
        end(result = { status: 'done' }) {
          turn.ended = true;
          resolve(result);
        },
      };
      this.turns.push(turn);
      given.signal.addEventListener('abort', () => {
        if (!this.ignoresStop) turn.end({ status: 'failed', reason: 'process_ended', detail: 'Killed.' });
      });
      const result = this.answer?.(given);
      if (result) turn.end(result);
    });
  }
}
