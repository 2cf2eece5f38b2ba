import type { Notice } from '../src-shared/notice.ts';
import type { Notification } from '../src-shared/protocol.ts';
import type { Status } from '../src-shared/status.ts';
import { Announcer, notificationsOf } from './api/announcer.ts';
import type { Api } from './api/api.ts';
import { apply, dispatch } from './api/dispatch.ts';
import type { Desk } from './api/handlers/handler.ts';
import { Courier } from './bots/courier.ts';
import type { ProcessTree } from './bots/processes/process-root.ts';
import type { Runtimes } from './bots/runtimes/runtime.ts';
import { Alarm } from './clock/alarm.ts';
import type { Clock } from './clock/clock.ts';
import { SECOND } from './clock/durations.ts';
import type { Context } from './context.ts';
import { Engine } from './engine.ts';
import { logActivity } from './log/activity.ts';
import { notify, tellOwner } from './notices/notices.ts';
import type { Log, LoginItem, Notifier } from './ports.ts';
import { recoverAtStart, treesLeftBehind } from './recovery/restart.ts';
import { formatInstant } from './schedule/instants.ts';
import type { Zones } from './schedule/zones.ts';
import { Commits } from './store/commits.ts';
import { idMaker } from './store/ids.ts';
import { Keeper } from './store/keeper.ts';
import { takeChanges } from './store/live.ts';
import type { Storage } from './store/storage.ts';

const RETRY_SAVING_MS = 5 * SECOND;

export interface CoreOptions {
  owner: Status['owner'];
  clock: Clock;
  zones: Zones;
  storage: Storage;
  runtimes: Runtimes;
  endProcessTree(tree: ProcessTree): Promise<void>;
  notifier: Notifier;
  loginItem?: LoginItem | undefined;
  log: Log;
}

/** The scheduler, the courier and their store, wired together. It touches the world only through its options. */
export class Core {
  readonly api: Api;
  readonly #options: CoreOptions;
  readonly #desk: Desk;
  readonly #announcer: Announcer;
  readonly #engine: Engine;
  readonly #started = Promise.withResolvers<void>();

  constructor(options: CoreOptions) {
    const { owner, clock, zones, storage, runtimes, notifier, loginItem, log } = options;
    this.#options = options;
    this.#announcer = new Announcer(log);
    const announce = (notification: Notification): void => this.#announcer.announce(notification);
    const keeper = new Keeper(storage, clock, (fault) => this.#tellOfFault(fault));
    const { live, ledgers, journal } = keeper;
    const commits = new Commits(journal, {
      before: () => this.#engine.catchUp(),
      after: () => {
        this.#engine.settle();
        keeper.retryIfFaulty();
      },
      write: () => keeper.write(),
      committed: (effects) => this.#committed(effects),
      broke: (error) => log.error('Something that happened could not be recorded', error),
      failed: (cause) => {
        keeper.commitFailed(cause);
        alarm.setFor(clock.now() + RETRY_SAVING_MS);
      },
    });
    const alarm = new Alarm(clock, () => commits.soon());
    const newId = idMaker(clock, ledgers.latestIds());
    const context: Context = { live, ledgers, journal, commits, clock, alarm, zones, newId, notifier, log };
    const courier = new Courier(context, runtimes, (message) =>
      announce({ type: 'message.changed', message }),
    );
    this.#desk = {
      ...context,
      courier,
      keeper,
      loginItem,
      about: { owner, home: storage.home, startedAt: formatInstant(clock.now()) },
      perform: (method, params) => apply(this.#desk, method, params, { door: 'deferred' }),
    };
    this.#engine = new Engine(context, courier, this.#desk.perform, announce);
    this.api = {
      call: (method, params, caller) =>
        this.#started.promise.then(() => dispatch(this.#desk, method, params, caller)),
      listen: (listener) => this.#announcer.listen(listener),
    };
  }

  /** Recovers from however the last owner stopped, and catches up. Calls wait for it. */
  async start(): Promise<void> {
    const desk = this.#desk;
    const { storage } = this.#options;
    // Before their turns are recorded as failed, since that record is all that leads to them.
    await Promise.all(treesLeftBehind(desk).map((tree) => this.#options.endProcessTree(tree)));
    const recovered = desk.commits.record(() => recoverAtStart(desk, storage));
    storage.history.onDamage((damage) => this.tell(damage));
    desk.commits.open();
    desk.keeper.tidySoon();
    await recovered;
    this.#started.resolve();
  }

  tell(notice: Pick<Notice, 'summary' | 'body'>): void {
    void this.#desk.commits.record(() => tellOwner(this.#desk, notice));
  }

  /** The computer has woken, or its clock was changed. Without this call it is noticed within 30 seconds. */
  wake(): void {
    this.#desk.alarm.ring();
  }

  /** Ends every running turn with its processes, records that, and closes the store. */
  async stop(): Promise<void> {
    const { commits, alarm, keeper } = this.#desk;
    await this.#engine.stop();
    commits.close();
    alarm.stop();
    keeper.close();
  }

  #committed(effects: (() => void)[]): void {
    const desk = this.#desk;
    const changes = takeChanges(desk.live);
    desk.alarm.setFor(this.#engine.nextDue());
    for (const effect of effects) effect();
    logActivity(desk, changes);
    for (const notification of notificationsOf(desk, desk.courier, changes))
      this.#announcer.announce(notification);
  }

  #tellOfFault(fault: string | null): void {
    const { log } = this.#desk;
    this.#announcer.announce({ type: 'app.storage', fault });
    if (fault === null) return log.info('Saving works again.');
    log.error(fault);
    notify(this.#desk, {
      summary: 'Routines cannot save',
      body: `${fault} Free some disk space or make the folder writable.`,
    });
  }
}
