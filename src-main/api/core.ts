import { messageOf } from '../../src-shared/errors.ts';
import type { Notice } from '../../src-shared/notice.ts';
import type { Notification } from '../../src-shared/protocol.ts';
import type { Status } from '../../src-shared/status.ts';
import { agentTurnFor } from '../bots/agent-context.ts';
import { createFirstBots } from '../bots/bots.ts';
import { Courier } from '../bots/courier.ts';
import { OwnFolders } from '../bots/own-folder.ts';
import { BotTokens } from '../bots/permissions/bot-tokens.ts';
import { Permissions } from '../bots/permissions/permissions.ts';
import { endExpiredNotices, foldAlerts, raiseNotice } from '../delivery/notices.ts';
import { Outbox } from '../delivery/outbox.ts';
import { Alarm } from '../host/alarm.ts';
import type { Clock } from '../host/clock.ts';
import { SECOND } from '../host/durations.ts';
import type { Masks } from '../host/masks.ts';
import type { KeepAwake, Keychain, Log, LoginItem, Network, Notifier } from '../host/ports.ts';
import { within } from '../host/within.ts';
import { ProcessNotes } from '../host/processes/process-notes.ts';
import type { ProcessTree } from '../host/processes/process-table.ts';
import { wholeResultOf } from '../runs/alerts.ts';
import { SENDERS } from '../runs/messages.ts';
import { warnOfLostTimes } from '../runs/results.ts';
import { Waits } from '../runs/waits.ts';
import type { AgentRuntime } from '../runtimes/agent/agent-runtime.ts';
import { withChannels } from '../runtimes/reminder.ts';
import type { Runtimes } from '../runtimes/runtime.ts';
import { formatInstant } from '../schedule/instants.ts';
import type { Zones } from '../schedule/zones.ts';
import { Scrubbing } from '../secrets/scrubbing.ts';
import { SecretValues } from '../secrets/secret-values.ts';
import { moveVariablesToSecrets } from '../secrets/secrets.ts';
import { TurnSecrets } from '../secrets/turn-secrets.ts';
import { Commits } from '../store/commits.ts';
import { isDamage } from '../store/database.ts';
import { type DataFolder, Displaced } from '../store/folder.ts';
import { type Commit, type Committed, folderStateOf, Store } from '../store/store.ts';
import { takeSecretsOutOfNames } from '../routines/rename-stored.ts';
import { followClock } from '../triggers/clock-changes.ts';
import { warnOfUnknownZone } from '../triggers/unknown-zone.ts';
import { type ActionRunner, fireDueActions } from '../triggers/due-actions.ts';
import { fireDueRoutines, nextDueAt, warnOfOverdue } from '../triggers/due-routines.ts';
import { marksLeftBehind, mendDamage, recoverAtStart } from '../triggers/restart.ts';
import { Announcements } from './announcements.ts';
import type { Api } from './api.ts';
import { Dispatcher } from './dispatch.ts';
import { Faults } from './faults.ts';
import { Housekeeping } from './housekeeping.ts';

const RETRY_SAVING_MS = 5 * SECOND;
const KEYCHAIN_AT_STOP_MS = 2 * SECOND;

export interface CoreOptions {
  owner: Status['owner'];
  clock: Clock;
  zones: Zones;
  folder: DataFolder;
  /** Where agent bots get folders of their own, if not in the usual place. */
  botsFolder?: string;
  runtimes: Runtimes & { agent: AgentRuntime };
  endProcessTree(tree: ProcessTree): Promise<void>;
  environment(this: void): Promise<NodeJS.ProcessEnv>;
  isOnline(this: void): boolean;
  keepAwake?: KeepAwake | undefined;
  notifier: Notifier;
  network: Network;
  keychain: Keychain;
  masks: Masks;
  loginItem?: LoginItem | undefined;
  log: Log;
  /** The data folder was deleted, and has been written again. */
  onRestored?(): void;
  /** The data folder was deleted, and another program owns it now. This core can only be stopped. */
  onDisplaced?(why: string): void;
}

/** Puts the parts together, and says what each commit does. It touches the world only through its options. */
export class Core {
  readonly api: Api;
  readonly #options: CoreOptions;
  readonly #store: Store;
  readonly #commits: Commits;
  readonly #alarm: Alarm;
  readonly #courier: Courier;
  readonly #waits: Waits;
  readonly #outbox: Outbox;
  readonly #secretValues: SecretValues;
  readonly #scrubbing: Scrubbing;
  readonly #faults: Faults;
  readonly #announcements: Announcements;
  readonly #housekeeping: Housekeeping;
  readonly #processNotes: ProcessNotes;
  readonly #ownFolders: OwnFolders;
  readonly #actions: ActionRunner;
  readonly #started = Promise.withResolvers<void>();
  /** The clocks at the last commit that held. There has been none until the start's recovery is on disk. */
  #seen: { wall: number; awake: number } | undefined;
  #stopping = false;
  #awake = false;
  #displaced = false;

  constructor(options: CoreOptions) {
    const { owner, clock, zones, folder, notifier, network, keychain, masks, isOnline, log } = options;
    const { mask } = masks;
    this.#options = options;
    const store = (this.#store = new Store(folder, clock, zones));
    const { stored } = store;
    const onFault = (subject: string, error: unknown): void => faults.tellOfBug(subject, error);
    const announce = (notification: Notification): void => this.#announcements.announce(notification);
    const commits = (this.#commits = new Commits(store, {
      checkFiles: () => this.#checkFiles(),
      first: (commit) => this.#first(commit),
      due: (commit) => this.#due(commit),
      last: (commit) => this.#last(commit),
      committed: (committed) => this.#committed(committed),
      failed: (cause) => this.#failed(cause),
      onFault,
    }));
    const alarm = (this.#alarm = new Alarm(
      clock,
      () => commits.soon(),
      (error) => onFault('', error),
    ));
    const values = (this.#secretValues = new SecretValues({
      stored,
      keptAhead: store.keptAhead,
      file: folder.secretFile,
      keychain,
      masks,
      clock,
      log,
    }));
    const scrubbing = (this.#scrubbing = new Scrubbing({ store, commits, values, clock, log }));
    const turnSecrets = new TurnSecrets({ stored, values, masks, shell: options.runtimes.shell, alarm });
    const outbox = (this.#outbox = new Outbox({
      stored,
      commits,
      alarm,
      notifier,
      network,
      mask,
      log,
      recall: (key) => values.recall(key),
      resultOf: (messageId) => wholeResultOf(stored, messageId),
    }));
    const runtimes = {
      shell: turnSecrets.around(options.runtimes.shell),
      agent: turnSecrets.around(options.runtimes.agent),
      reminder: withChannels(options.runtimes.reminder, { stored, commits, outbox }),
    };
    const faults = (this.#faults = new Faults({ home: folder.home, clock, commits, outbox, announce, log }));
    store.onSpoiled = (table) => faults.tellOfSpoiled(table);
    const processNotes = (this.#processNotes = new ProcessNotes(folder.home));
    const botTokens = new BotTokens();
    const permissions = new Permissions({
      stored,
      commits,
      alarm,
      newId: store.newId,
      announce,
      mask,
      dataFolder: folder.home,
    });
    const courier = (this.#courier = new Courier({
      store,
      commits,
      alarm,
      log,
      runtimes,
      processNotes,
      listener: SENDERS,
      agentTurnFor: (bot, message, turn) =>
        agentTurnFor({ stored, commits, permissions, botTokens, processNotes, mask }, bot, message, turn),
      onOutput: (message) => announce({ type: 'message.changed', message }),
      onFault,
    }));
    this.#waits = new Waits({ stored, commits, alarm, shell: runtimes.shell, processNotes, isOnline });
    this.#announcements = new Announcements(stored, courier, values, log);
    this.#housekeeping = new Housekeeping({ store, commits, alarm, stateFile: folder.stateFile, log });
    const dispatcher = new Dispatcher({
      ...options,
      store,
      commits,
      newId: store.newId,
      outbox,
      secretValues: values,
      scrubbing,
      turnSecrets,
      courier,
      permissions,
      botTokens,
      ownFolders: (this.#ownFolders = new OwnFolders(folder.home, options.botsFolder)),
      agents: options.runtimes.agent,
      storageFault: () => faults.cannotSave,
      about: { owner, home: folder.home, startedAt: formatInstant(clock.now()) },
    });
    this.#actions = {
      perform: dispatcher.perform,
      commits,
      onFired: (event) => announce({ type: 'schedule.event', ...event }),
    };
    this.api = {
      call: (method, params, caller) =>
        this.#started.promise.then(() => dispatcher.call(method, params, caller)),
      listen: (listener) => this.#announcements.listen(listener),
    };
  }

  /** Recovers from however the last owner stopped, and catches up. Calls wait for it. */
  async start(): Promise<void> {
    const { folder, log } = this.#options;
    if (folder.keptBeforeUpgrade)
      log.info(`The data folder was upgraded. Its old files are kept in ${folder.keptBeforeUpgrade}.`);
    await this.#endWhatWasLeft();
    this.#commits.open();
    this.#housekeeping.start();
    this.#secretValues.moveToKeychain();
    this.#scrubbing.begin();
    this.#started.resolve();
  }

  tell(notice: Pick<Notice, 'summary' | 'body'>): void {
    void this.#commits.record('', (commit) => raiseNotice(commit, notice));
  }

  /** The computer has woken, or its clock was changed. Without this call it is noticed within 30 seconds. */
  wake(): void {
    this.#alarm.ring();
  }

  /** Ends every running turn and gate with its processes, records that, and closes the data folder. */
  async stop(): Promise<void> {
    this.#stopping = true;
    await Promise.all([this.#courier.stopAll('app_stopped'), this.#waits.stop()]);
    this.#scrubbing.stop();
    await this.#outbox.stop();
    await within(KEYCHAIN_AT_STOP_MS, this.#secretValues.settled());
    this.#commits.close();
    this.#alarm.stop();
    this.#housekeeping.stop();
    this.#options.folder.close();
  }

  /** Before their turns are recorded as failed, since that record may be all that leads to them. */
  async #endWhatWasLeft(): Promise<void> {
    const trees = this.#processNotes.all();
    try {
      for (const mark of marksLeftBehind(this.#store.stored)) if (!trees.has(mark)) trees.set(mark, { mark });
    } catch (error) {
      // The first commit rebuilds the database.
      if (!isDamage(error)) throw error;
    }
    await Promise.all([...trees.values()].map((tree) => this.#options.endProcessTree(tree)));
    for (const id of trees.keys()) this.#processNotes.forget(id);
  }

  #checkFiles(): void {
    const { folder } = this.#options;
    if (folder.database.damage) folder.rebuild();
    if (folder.restoreIfGone()) this.#options.onRestored?.();
  }

  /** Makes what is stored true of the files and of the clock, before anything is decided from it. */
  #first(commit: Commit): void {
    const isStart = this.#seen === undefined;
    this.#faults.stuck.clear();
    if (isStart) {
      if (commit.bots.size === 0) commit.contain('', () => createFirstBots(commit, this.#ownFolders));
      commit.contain('', () => takeSecretsOutOfNames(commit));
      commit.contain('', () => warnOfUnknownZone(commit));
      moveVariablesToSecrets(commit);
    }
    if (isStart || folderStateOf(commit).damage) mendDamage(commit);
    const seen = { wall: commit.now(), awake: this.#alarm.awake() };
    followClock(commit, this.#seen && { at: this.#seen.wall, awakeSince: seen.awake - this.#seen.awake });
    if (isStart) recoverAtStart(commit, this.#courier, this.#actions);
    this.#courier.repeatUnheardEnds(commit);
    commit.afterCommit(() => (this.#seen = seen));
  }

  /** Actions come before routines, so that one which turns a routine off or pauses all holds for the same moment. */
  #due(commit: Commit): void {
    if (this.#stopping) return;
    const { stall } = this.#faults;
    endExpiredNotices(commit);
    fireDueActions(commit, this.#actions, { stall });
    fireDueRoutines(commit, { stall });
  }

  #last(commit: Commit): void {
    // A run that is refused its turn lets the one behind it in, which may want a gate or another bot.
    for (let changes = -1; !this.#stopping && changes < commit.changeCount();) {
      changes = commit.changeCount();
      this.#waits.beginGates(commit);
      this.#courier.beginTurns(commit);
    }
    if (!this.#stopping) warnOfOverdue(commit);
    warnOfLostTimes(commit);
    this.#faults.tellIfSavingWorks(commit);
    foldAlerts(commit);
  }

  /** Makes the world agree with what is now stored. */
  #committed({ changed, values }: Committed<unknown>): void {
    const { stored } = this.#store;
    const { stuck } = this.#faults;
    const parts = [
      () => {
        if (changed('secrets').size + changed('channels').size > 0) this.#secretValues.follow(values);
        this.#scrubbing.follow(values.length > 0);
      },
      () => this.#waits.follow(),
      () => {
        const posts = this.#outbox.send();
        // What a fault holds up is left to the regular wake-ups, so that it cannot become a busy loop.
        const due = stuck.has('') || this.#stopping ? Infinity : nextDueAt(stored, stuck);
        this.#alarm.setFor(
          Math.min(due, posts, this.#faults.cannotSave ? stored.now() + RETRY_SAVING_MS : Infinity),
        );
      },
      () => {
        const awake =
          (this.#courier.hasTurnRunning || this.#waits.hasGateRunning) && stored.settings().keepAwake;
        if (awake !== this.#awake) this.#options.keepAwake?.((this.#awake = awake));
      },
      () => this.#announcements.announceCommit(changed, (id, error) => this.#faults.tellOfBug(id, error)),
      () => this.#housekeeping.follow(changed),
    ];
    for (const part of parts) {
      try {
        part();
      } catch (error) {
        this.#faults.tellOfBug('', error);
      }
    }
  }

  #failed(cause: unknown): boolean {
    if (isDamage(cause)) return true;
    if (!(cause instanceof Displaced)) {
      this.#faults.tellThatSavingFails(cause);
      this.#alarm.setFor(this.#options.clock.now() + RETRY_SAVING_MS);
    } else if (!this.#displaced) {
      this.#displaced = true;
      this.#options.log.error(cause.message);
      const told = this.#outbox.sendUnsaved({
        event: 'warning',
        summary: 'Routines has stopped',
        body: cause.message,
      });
      void told.then(() => this.#options.onDisplaced?.(messageOf(cause)));
    }
    return false;
  }
}
