/** What can happen to a run, and what a step can ask to have written. */
import type { Usage } from '../../src-shared/usage.ts';
import type { RunEnding, StoredOutput } from '../store/shapes.ts';
import type { Obstacle } from './admission.ts';
import type { ReachedLimit } from './budget.ts';

export type GateVerdict = { output: string; exitCode?: number | undefined } & (
  { status: 'open' } | RunEnding
);

export interface TurnOutcome extends Pick<StoredOutput, 'denied' | 'deniedRules' | 'blocked'> {
  at: string;
  ending: Exclude<RunEnding, { status: 'skipped' }>;
  /** False when the runtime could not be started, or the message was withdrawn. */
  began: boolean;
  exitCode?: number | undefined;
  usage?: Usage | undefined;
  quiet?: boolean | undefined;
}

/** One from a gate names its attempt, and one from a turn its message, so that a stale one is dropped. */
export type RunEvent =
  /** It is new, or the run ahead of it has ended. `decided` is an ending that its cause has already settled. */
  | { type: 'turn_came'; decided?: RunEnding | undefined; whyLate?: string | undefined }
  | { type: 'awake' }
  | { type: 'gate_offered' }
  | { type: 'gate_waits'; attempt: number; detail: string }
  | { type: 'gate_ended'; attempt: number; verdict: GateVerdict }
  | { type: 'turn_offered'; messageId: string }
  | { type: 'turn_waits'; messageId: string; detail: string | undefined }
  | { type: 'turn_not_started'; messageId: string; botId: string; detail: string | undefined }
  | { type: 'turn_ended'; messageId: string; outcome: TurnOutcome }
  | { type: 'retry_due' }
  | { type: 'later_time_came'; missed: Obstacle }
  /** Off, Pause, Pause all or Archive. The facts say which. */
  | { type: 'switched' }
  | { type: 'edited'; hasNewBot: boolean }
  | { type: 'cancelled' }
  | { type: 'slept' }
  | { type: 'clock_set_back'; ms: number }
  | { type: 'restarted'; laterTimeCame: boolean; missed: Obstacle };

export type Write =
  | { do: 'post'; messageId: string; gateOutput?: string | undefined; repeats?: string | undefined }
  | { do: 'withdraw'; messageId: string; detail: string | undefined }
  | { do: 'keep_gate_output'; text: string }
  /** `turns` is -1 for a turn that was charged and then could not start. */
  | { do: 'charge'; turns: number; cost: number; isFirstTurn: boolean }
  | { do: 'tell_of_limit'; limit: ReachedLimit }
  | { do: 'stop_turn'; messageId: string };
