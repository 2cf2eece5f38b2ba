import { messageOf } from '../../src-shared/errors.ts';
import type { Notice } from '../../src-shared/notice.ts';
import type { Status } from '../../src-shared/status.ts';
import { Announcer } from '../announcer.ts';
import type { Api } from './api.ts';
import { apply, dispatch } from './dispatch.ts';
import type { Desk } from './handlers/handler.ts';
import { notificationsOf } from './notifications.ts';
import { OwnFolders } from '../bots/own-folder.ts';
import type { ProcessTree } from '../host/processes/process-root.ts';
import type { AgentRuntime } from '../runtimes/agent/agent-runtime.ts';
import type { Runtimes } from '../runtimes/runtime.ts';
import { Alarm } from '../host/alarm.ts';
import type { Clock } from '../host/clock.ts';
import { SECOND } from '../host/durations.ts';
import type { Context } from '../context.ts';
import type { Perform } from '../triggers/deferred/actions.ts';
import { Engine, type EngineOptions } from '../engine.ts';
import { logActivity } from './activity-log.ts';
import { notify, tellOwner } from '../delivery/notices.ts';
import { Webhook } from '../delivery/webhook.ts';
import { BotTokens } from '../bots/permissions/bot-tokens.ts';
import { Permissions } from '../bots/permissions/permissions.ts';
import type { Log, LoginItem, Notifier } from '../host/ports.ts';
import { recoverAtStart, treesLeftBehind } from '../triggers/restart.ts';
import { formatInstant } from '../schedule/instants.ts';
import type { Zones } from '../schedule/zones.ts';
import { keepIndexing } from '../queries/search/output-index.ts';
import { Commits } from '../store/commits.ts';
import { idMaker } from '../store/ids.ts';
import { Keeper } from '../store/keeper.ts';
import { takeChanges } from '../store/live.ts';
import { keepPruning } from '../store/retention.ts';
import type { Storage } from '../store/storage.ts';

const RETRY_SAVING_MS = 5 * SECOND;

export interface CoreOptions extends EngineOptions {
  owner: Status['owner'];
  clock: Clock;
  zones: Zones;
  storage: Storage;
  /** Where agent bots get folders of their own, if not in the usual place. */
  botsFolder?: string;
  runtimes: Runtimes & { agent: AgentRuntime };
  endProcessTree(tree: ProcessTree): Promise<void>;
  environment(this: void): Promise<NodeJS.ProcessEnv>;
  notifier: Notifier;
  loginItem?: LoginItem | undefined;
  log: Log;
}

/** The scheduler, the courier and their store, wired together. It touches the world only through its options. */
export class Core {
  readonly api: Api;
  readonly #options: CoreOptions;
  readonly #desk: Desk;
  readonly #engine: Engine;
  readonly #started = Promise.withResolvers<void>();

  constructor(options: CoreOptions) {
    const { owner, clock, zones, storage, runtimes, notifier, loginItem, log } = options;
    this.#options = options;
    const keeper = new Keeper(storage, clock, (fault) => this.#tellOfFault(fault));
    const { live, ledgers, journal } = keeper;
    const commits = new Commits(journal, {
      before: () => engine.catchUp(),
      after: () => {
        engine.settle();
        keeper.retryIfFaulty();
      },
      write: () => keeper.write(),
      committed: (effects) => this.#committed(effects),
      broke: (error) => {
        log.error('A step of the scheduler failed', error);
        const body = `Some runs may be held up (${messageOf(error)}). The log in the data folder has more.`;
        tellOwner(context, { summary: 'Routines hit an internal error', body });
      },
      failed: (cause) => {
        keeper.commitFailed(cause);
        alarm.setFor(clock.now() + RETRY_SAVING_MS);
      },
    });
    const alarm = new Alarm(clock, () => commits.soon());
    // The permissions and the webhook are parts of the context that also work on it.
    const context: Context = {
      live,
      ledgers,
      journal,
      commits,
      clock,
      alarm,
      zones,
      notifier,
      log,
      newId: idMaker(clock, ledgers.latestIds()),
      announcer: new Announcer(log),
      botTokens: new BotTokens(),
      ownFolders: new OwnFolders(storage.home, options.botsFolder),
      get permissions() {
        return permissions;
      },
      get webhook() {
        return webhook;
      },
    };
    const permissions: Permissions = new Permissions(context, storage.home);
    const webhook: Webhook = new Webhook(context, (why) => {
      const notice = {
        summary: 'Notices are not reaching the webhook',
        body: `${why} Check its address in the settings.`,
      };
      void commits.record(() => tellOwner(context, notice, 'desktop'));
    });
    const perform: Perform = (method, params) => apply(this.#desk, method, params, { door: 'deferred' });
    const engine = (this.#engine = new Engine(context, options, perform));
    const about = { owner, home: storage.home, startedAt: formatInstant(clock.now()) };
    this.#desk = {
      ...context,
      courier: engine.courier,
      agents: runtimes.agent,
      environment: options.environment,
      keeper,
      history: storage.history,
      loginItem,
      about,
      perform,
    };
    this.api = {
      call: (method, params, caller) =>
        this.#started.promise.then(() => dispatch(this.#desk, method, params, caller)),
      listen: (listener) => context.announcer.listen(listener),
    };
  }

  /** Recovers from however the last owner stopped, and catches up. Calls wait for it. */
  async start(): Promise<void> {
    const desk = this.#desk;
    const { storage } = this.#options;
    // Before their turns are recorded as failed, since that record is all that leads to them.
    await Promise.all(treesLeftBehind(desk).map((tree) => this.#options.endProcessTree(tree)));
    keepPruning(desk, storage.history, desk.live.latestClock.get());
    const recovered = desk.commits.record(() => recoverAtStart(desk, storage));
    storage.history.onDamage((damage) => this.tell(damage));
    desk.commits.open();
    desk.keeper.tidySoon();
    keepIndexing(desk, storage.history);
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
    const { commits, alarm, keeper, webhook } = this.#desk;
    await this.#engine.stop();
    commits.close();
    await webhook.stop();
    alarm.stop();
    keeper.close();
  }

  #committed(effects: (() => void)[]): void {
    const desk = this.#desk;
    const changes = takeChanges(desk.live);
    for (const effect of effects) effect();
    this.#engine.resume();
    logActivity(desk, changes);
    for (const notification of notificationsOf(desk, desk.courier, changes))
      desk.announcer.announce(notification);
  }

  #tellOfFault(fault: string | null): void {
    const { log, announcer } = this.#desk;
    announcer.announce({ type: 'app.storage', fault });
    if (fault === null) return log.info('Saving works again.');
    log.error(fault);
    notify(this.#desk, {
      event: 'warning',
      summary: 'Routines cannot save',
      body: `${fault} Free some disk space or make the folder writable.`,
    });
  }
}
