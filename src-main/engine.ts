import { isOpen } from '../src-shared/ended.ts';
import { Courier } from './bots/courier.ts';
import type { Runtimes } from './runtimes/runtime.ts';
import { HOUR } from './host/durations.ts';
import type { Context } from './context.ts';
import type { Perform } from './triggers/deferred/actions.ts';
import { fireAction, fireDueActions, followSentMessages } from './triggers/deferred/firing.ts';
import { raiseAlerts, warnOfOverdue } from './notices/alerts.ts';
import type { KeepAwake } from './host/ports.ts';
import { applyZoneRules, noticeClockSetBack } from './triggers/clock-changes.ts';
import { soonestOf } from './routines/cursor.ts';
import { Holds } from './routines/holds.ts';
import { endExpiredPause } from './routines/pause-all.ts';
import { followMessages } from './routines/run-progress.ts';
import { skipUnaffordable, startQueued } from './routines/run-start.ts';
import { fireDueRoutines } from './triggers/due-routines.ts';

export interface EngineOptions {
  runtimes: Runtimes;
  isOnline(): boolean;
  keepAwake?: KeepAwake | undefined;
}

/** Moves the state along: from the clock to runs, from runs to messages, and from ended turns back to runs. */
export class Engine {
  readonly courier: Courier;
  readonly #context: Context;
  readonly #options: EngineOptions;
  readonly #perform: Perform;
  readonly #holds: Holds;
  #stopping = false;
  #caughtUp = false;
  #awake = false;

  constructor(context: Context, options: EngineOptions, perform: Perform) {
    this.#context = context;
    this.#options = options;
    this.#perform = perform;
    this.courier = new Courier(context, options.runtimes);
    this.#holds = new Holds(context, options.runtimes.shell, () => options.isOnline());
    this.#watchZoneData();
  }

  /** At the start of a commit. Turns that ended are seen first, so that a time due now does not overlap them. */
  catchUp(): void {
    const context = this.#context;
    this.#caughtUp = false;
    this.#follow();
    if (this.#stopping) return;
    noticeClockSetBack(context);
    startQueued(context);
    fireDueActions(context, (action, firing) => fireAction(context, this.#perform, action, firing));
    fireDueRoutines(context);
    endExpiredPause(context);
    this.#caughtUp = true;
  }

  /** At the end of a commit. */
  settle(): void {
    const context = this.#context;
    this.#follow();
    skipUnaffordable(context);
    followSentMessages(context);
    raiseAlerts(context);
    if (this.#stopping) return;
    warnOfOverdue(context);
    startQueued(context);
    this.courier.dispatch();
    followMessages(context);
  }

  /** After a commit: sets the alarm and starts the waits that the new state calls for. */
  resume(): void {
    const { live, alarm } = this.#context;
    if (!this.#stopping) this.#holds.sync();
    const due = Math.min(soonestOf(live.routines.all()), soonestOf(live.actions.all()));
    // If catching up failed, its times are left to the regular wake-ups, so that a fault cannot become a busy loop.
    alarm.setFor(this.#caughtUp ? due : Infinity);

    const busy =
      live.messages.all().some(({ status }) => status === 'running') ||
      live.runs.all().some((run) => isOpen(run) && run.hold?.for === 'gate');
    const awake = busy && live.settings.get().keepAwake;
    if (awake !== this.#awake) this.#options.keepAwake?.((this.#awake = awake));
  }

  /** Begins nothing more, and resolves when every running turn and gate has ended. */
  async stop(): Promise<void> {
    this.#stopping = true;
    await Promise.all([this.courier.stopAll('app_stopped'), this.#holds.stop()]);
  }

  #follow(): void {
    followMessages(this.#context);
    followSentMessages(this.#context);
  }

  /** An app that is never restarted still outlives its zone data. */
  #watchZoneData(): void {
    const { alarm, zones, commits } = this.#context;
    const look = (): void => {
      this.#watchZoneData();
      if (zones.refresh()) void commits.record(() => applyZoneRules(this.#context));
    };
    alarm.after(HOUR, look, { lax: true });
  }
}
