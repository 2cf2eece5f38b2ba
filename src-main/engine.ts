import type { Notification } from '../src-shared/protocol.ts';
import type { Courier } from './bots/courier.ts';
import { HOUR } from './clock/durations.ts';
import type { Context } from './context.ts';
import type { Perform } from './deferred/actions.ts';
import { fireDueActions, firer, followSentMessages } from './deferred/firing.ts';
import { applyZoneRules, noticeClockSetBack } from './recovery/clock-changes.ts';
import { soonestOf } from './routines/cursor.ts';
import { followMessages, startQueued } from './routines/run-progress.ts';
import { fireDueRoutines } from './routines/scheduler.ts';

/** Moves the state along: from the clock to runs, from runs to messages, and from ended turns back to runs. */
export class Engine {
  readonly #context: Context;
  readonly #courier: Courier;
  readonly #fire: ReturnType<typeof firer>;
  #stopping = false;

  constructor(
    context: Context,
    courier: Courier,
    perform: Perform,
    announce: (notification: Notification) => void,
  ) {
    this.#context = context;
    this.#courier = courier;
    this.#fire = firer(context, perform, (event) => announce({ type: 'schedule.event', ...event }));
    this.#watchZoneData();
  }

  /** At the start of a commit. Turns that ended are seen first, so that a time due now does not overlap them. */
  catchUp(): void {
    this.#follow();
    if (this.#stopping) return;
    noticeClockSetBack(this.#context);
    startQueued(this.#context);
    fireDueActions(this.#context, this.#fire);
    fireDueRoutines(this.#context);
  }

  /** At the end of a commit. */
  settle(): void {
    this.#follow();
    if (this.#stopping) return;
    startQueued(this.#context);
    this.#courier.dispatch();
    followMessages(this.#context);
  }

  nextDue(): number {
    const { routines, actions } = this.#context.live;
    return this.#stopping ? Infinity : Math.min(soonestOf(routines.all()), soonestOf(actions.all()));
  }

  /** Begins nothing more, and resolves when every running turn has ended. */
  async stop(): Promise<void> {
    this.#stopping = true;
    await this.#courier.stopAll('app_stopped');
  }

  #follow(): void {
    followMessages(this.#context);
    followSentMessages(this.#context);
  }

  /** An app that is never restarted still outlives its zone data. */
  #watchZoneData(): void {
    const { alarm, zones, commits } = this.#context;
    alarm.after(HOUR, () => {
      this.#watchZoneData();
      if (zones.refresh()) void commits.record(() => applyZoneRules(this.#context));
    });
  }
}
