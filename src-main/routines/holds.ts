import { isOpen } from '../../src-shared/ended.ts';
import { messageOf } from '../../src-shared/errors.ts';
import type { OpenRun } from '../../src-shared/run.ts';
import type { Runtime } from '../runtimes/runtime.ts';
import { MINUTE, SECOND } from '../host/durations.ts';
import type { Context } from '../context.ts';
import type { StoredRoutine } from '../store/state.ts';
import { type GateVerdict, runGate } from '../runs/gate.ts';
import { admitRun, post } from './run-start.ts';
import { endRun, withdrawRun } from './runs.ts';

/** Disks, keychains and Wi-Fi come back over the first seconds after a wake. */
const SETTLE_MS = 10 * SECOND;
const NETWORK_POLL_MS = 5 * SECOND;
/** After this an agent is tried anyway: its model may be local, and a failure is at least a record. */
const NETWORK_PATIENCE_MS = 2 * MINUTE;

export const GATE_INTERRUPTED = {
  status: 'failed',
  reason: 'app_stopped',
  detail: 'Routines stopped while the gate was running.',
} as const;

/** Inside a commit: what follows once the wait is over. */
type Release = (routine: StoredRoutine, run: OpenRun) => void;

interface Task {
  hold: NonNullable<OpenRun['hold']>;
  abort: AbortController;
  done: Promise<unknown>;
}

/** Does the waiting of runs that are on hold. The state says what is waited for, so a restart simply begins it again. */
export class Holds {
  readonly #context: Context;
  readonly #shell: Runtime<'shell'>;
  readonly #isOnline: () => boolean;
  readonly #tasks = new Map<string, Task>();
  readonly #gates = new Set<Promise<unknown>>();

  constructor(context: Context, shell: Runtime<'shell'>, isOnline: () => boolean) {
    this.#context = context;
    this.#shell = shell;
    this.#isOnline = isOnline;
  }

  /** After a commit: begins the waits that the state now has, and ends those that it no longer has. */
  sync(): void {
    const { live } = this.#context;
    for (const [id, { hold, abort }] of this.#tasks) {
      if (this.#heldRun(id, hold)) continue;
      abort.abort();
      this.#tasks.delete(id);
    }
    for (const run of live.runs.all().filter(isOpen)) {
      const { hold } = run;
      const routine = hold && live.routines.get(run.routineId);
      if (!hold || !routine || this.#tasks.has(run.id)) continue;
      if (hold.for === 'gate' && this.#gates.size >= this.#shell.capacity) continue;
      const abort = new AbortController();
      const done = this.#wait(routine, run, hold, abort.signal).then((release) =>
        this.#release(run.id, hold, release),
      );
      this.#tasks.set(run.id, { hold, abort, done });
    }
  }

  /** Ends the gates that are running. Other waits carry on after the restart. */
  async stop(): Promise<void> {
    const gates = [...this.#tasks.values()].filter(({ hold }) => hold.for === 'gate');
    for (const { abort } of this.#tasks.values()) abort.abort();
    await Promise.all([...gates.map(({ done }) => done), ...this.#gates]);
  }

  #heldRun(id: string, hold: Task['hold']): OpenRun | undefined {
    const run = this.#context.live.runs.get(id);
    return run && isOpen(run) && run.hold === hold ? run : undefined;
  }

  #release(id: string, hold: Task['hold'], release: Release): Promise<boolean> {
    return this.#context.commits.record(() => {
      const run = this.#heldRun(id, hold);
      const routine = run && this.#context.live.routines.get(run.routineId);
      if (run && routine) release(routine, run);
    });
  }

  /** Never resolves once aborted, which leaves the run as it is. */
  #sleep(ms: number, signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => signal.addEventListener('abort', this.#context.alarm.after(ms, resolve)));
  }

  async #wait(held: StoredRoutine, run: OpenRun, hold: Task['hold'], signal: AbortSignal): Promise<Release> {
    const context = this.#context;
    if (hold.for === 'gate') return this.#gate(held, run, signal);
    if (hold.for === 'retry') {
      await this.#sleep(Date.parse(hold.until) - context.clock.now(), signal);
      return (routine, current) => {
        const bot = context.live.bots.get(routine.botId);
        if (bot?.paused)
          return void withdrawRun(context, current, {
            status: 'skipped',
            reason: 'paused',
            detail: `${bot.name} was paused.`,
          });
        post(
          context,
          routine,
          current,
          context.ledgers.messages.get(current.messageId ?? '')?.envelope?.gateOutput,
        );
      };
    }
    await this.#sleep(SETTLE_MS, signal);
    const needsNetwork = context.live.bots.get(held.botId)?.runtime.kind === 'agent';
    for (
      let waited = 0;
      needsNetwork && waited < NETWORK_PATIENCE_MS && !this.#isOnline();
      waited += NETWORK_POLL_MS
    ) {
      await this.#sleep(NETWORK_POLL_MS, signal);
    }
    return (routine, current) => admitRun(context, routine, current);
  }

  async #gate(held: StoredRoutine, run: OpenRun, signal: AbortSignal): Promise<Release> {
    const context = this.#context;
    const running = runGate(context, this.#shell, { routine: held, run }, signal).catch(
      (error: unknown): GateVerdict => ({
        status: 'failed',
        reason: 'error',
        detail: `The gate failed. ${messageOf(error)}`,
      }),
    );
    this.#gates.add(running);
    const judged = await running;
    this.#gates.delete(running);
    const verdict = signal.aborted ? GATE_INTERRUPTED : judged;
    return (routine, current) => {
      if (verdict.status !== 'open') return void endRun(context, current, verdict);
      const gateOutput = verdict.output || undefined;
      const posted = post(context, routine, current, gateOutput);
      // The budget can run out while the gate runs, and then no message holds what it found.
      if (posted.status === 'skipped') context.live.runs.put({ ...posted, gateOutput });
    };
  }
}
