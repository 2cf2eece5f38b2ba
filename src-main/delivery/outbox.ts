import { messageOf } from '../../src-shared/errors.ts';
import { excerpt } from '../../src-shared/shortened.ts';
import type { Alarm } from '../host/alarm.ts';
import { DAY, MINUTE, SECOND } from '../host/durations.ts';
import type { Log, Notifier } from '../host/ports.ts';
import { within } from '../host/within.ts';
import { formatInstant } from '../schedule/instants.ts';
import type { Commits } from '../store/commits.ts';
import type { Outgoing } from '../store/shapes.ts';
import type { Commit, Stored } from '../store/store.ts';
import { counted } from '../host/text.ts';
import {
  addressOf,
  type Alert,
  endNotice,
  keepNotice,
  raiseNotice,
  type WebhookWay,
  webhookWayOf,
} from './notices.ts';
import { type PostFailure, postToWebhook } from './webhook.ts';

const FIRST_WAIT_MS = 5 * SECOND;
const LONGEST_WAIT_MS = 5 * MINUTE;
const TRIED_FOR_MS = DAY;
/** By then it has been failing for over two minutes. */
const TRIES_BEFORE_TELLING = 6;
/** Stopping fails the runs that are open, and that news should go out before the process ends. */
const AT_STOP_MS = 2 * SECOND;
const NAMED_CHARS = 200;
const WAYS = ['good_news', 'bad_news'] as const;

export interface OutboxOptions {
  stored: Pick<Stored, 'outbox' | 'settings' | 'now'>;
  commits: Pick<Commits, 'record'>;
  alarm: Pick<Alarm, 'after'>;
  notifier: Notifier;
  log: Log;
}

/** The ways that lead to one service. Its posts keep their order, so "works again" never arrives before "failed". */
type Line = readonly WebhookWay[];

function waitAfter({ retryAfter = '' }: PostFailure, tries: number, now: number): number {
  const asked = /^\d+$/.test(retryAfter) ? Number(retryAfter) * SECOND : Date.parse(retryAfter) - now;
  return Math.min(
    Math.max(asked || 0, Math.min(FIRST_WAIT_MS * 2 ** (tries - 1), LONGEST_WAIT_MS)),
    TRIED_FOR_MS,
  );
}

function waitingIn({ outbox }: Pick<Stored, 'outbox'>, line: Line, limit: number): Outgoing[] {
  return line
    .flatMap((way) => outbox.where('way = ? ORDER BY id LIMIT ?', way, limit))
    .sort((a, b) => (a.id < b.id ? -1 : 1));
}

function giveUp(commit: Commit, lost: Outgoing[], why: string): void {
  for (const { id } of lost) commit.outbox.delete(id);
  const names = excerpt(lost.map(({ summary }) => summary).join(', '), NAMED_CHARS);
  const body = `${why} ${counted(lost.length, 'notice')} did not arrive: ${names}. Check its address in the settings.`;
  raiseNotice(commit, { key: 'webhook lost', summary: 'Notices did not reach the webhook', body }, 'desktop');
}

function recordTry(commit: Commit, line: Line, post: Outgoing, failure: PostFailure | undefined): void {
  const now = commit.now();
  const key = `webhook ${post.way}`;
  if (!failure || failure.isFinal) {
    endNotice(commit, key);
    return failure ? giveUp(commit, [post], failure.why) : commit.outbox.delete(post.id);
  }
  const hasExpired = ({ at }: Outgoing): boolean => now - Date.parse(at) >= TRIED_FOR_MS;
  const tries = post.tries + 1;
  // One that has slept through its day still gets the tries that a network needs to come back.
  if (hasExpired(post) && tries >= TRIES_BEFORE_TELLING) {
    endNotice(commit, key);
    return giveUp(commit, waitingIn(commit, line, -1).filter(hasExpired), failure.why);
  }
  commit.outbox.put({ ...post, tries, notBefore: now + waitAfter(failure, tries, now) });
  if (tries !== TRIES_BEFORE_TELLING) return undefined;
  const body = `${failure.why} They are kept, and tried for 24 hours. Check its address in the settings.`;
  return raiseNotice(commit, { key, summary: 'Notices are not reaching the webhook', body }, 'desktop');
}

/** One that the desktop refuses is not tried again, since the window has the same news. */
function recordShowing(commit: Commit, { id, summary }: Outgoing, refusal: string | undefined): void {
  const key = 'desktop';
  commit.outbox.delete(id);
  if (refusal === undefined) return endNotice(commit, key);
  const body = `“${excerpt(summary, NAMED_CHARS)}” could not be shown (${refusal}). Allow Routines’ notifications in the system’s settings, or set a webhook.`;
  return keepNotice(commit, { key, summary: 'Notifications are not being shown', body });
}

/** After the settings have changed: what waits is tried at the new address at once, or dropped if there is none. */
export function followNewAddresses(commit: Commit): void {
  for (const way of WAYS) {
    endNotice(commit, `webhook ${way}`);
    const isGone = addressOf(commit.settings(), way) === null;
    for (const post of waitingIn(commit, [way], isGone ? -1 : 1)) {
      if (isGone) commit.outbox.delete(post.id);
      else commit.outbox.put({ ...post, tries: Math.min(post.tries, 1), notBefore: undefined });
    }
  }
}

/** Sends what commits have left for the owner. A kill between sending and recording that sends it a second time. */
export class Outbox {
  readonly #options: OutboxOptions;
  /** By id, until the outcome is on disk. */
  readonly #sending = new Map<string, Promise<unknown>>();
  readonly #stopped = new AbortController();

  constructor(options: OutboxOptions) {
    this.#options = options;
  }

  /** After a commit: sends what is due, and gives the time at which more will be. */
  send(): number {
    const { stored } = this.#options;
    if (this.#stopped.signal.aborted) return Infinity;
    for (const id of stored.outbox.ids("way = 'desktop' ORDER BY id")) {
      const alert = this.#sending.has(id) ? undefined : stored.outbox.get(id);
      if (alert) this.#whenSent(id, this.#show(alert), (commit, why) => recordShowing(commit, alert, why));
    }
    const [good, bad] = WAYS.map((way) => URL.parse(addressOf(stored.settings(), way) ?? '')?.origin);
    const lines: Line[] = good === bad ? [WAYS] : WAYS.map((way) => [way]);
    return Math.min(...lines.map((line) => this.#postFirstOf(line)));
  }

  /** For news that cannot be stored, since it is that nothing can be. It gets one try. */
  async sendUnsaved(alert: Alert): Promise<void> {
    const { stored, alarm } = this.#options;
    const address = addressOf(stored.settings(), webhookWayOf(alert.event));
    const post = { ...alert, at: formatInstant(stored.now()) };
    await Promise.all([
      this.#show(alert),
      address && postToWebhook(address, post, alarm, this.#stopped.signal),
    ]);
  }

  /** Gives what is under way a moment. The rest is sent after the next start. */
  async stop(): Promise<void> {
    const drain = async (): Promise<void> => {
      for (let waited: unknown[] = []; ;) {
        const fresh = [...this.#sending.values()].filter((sending) => !waited.includes(sending));
        if (fresh.length === 0) return;
        await Promise.all(fresh);
        waited = [...waited, ...fresh];
      }
    };
    await within(AT_STOP_MS, drain());
    this.#stopped.abort();
  }

  /** Gives the reason, if it could not be shown. */
  async #show({ summary, body, place }: Alert): Promise<string | undefined> {
    const { notifier, log } = this.#options;
    try {
      await notifier.show({ summary, body, place });
      return undefined;
    } catch (error) {
      log.error(`Could not show “${summary}”: ${messageOf(error)}`);
      return messageOf(error);
    }
  }

  #postFirstOf(line: Line): number {
    const { stored, alarm } = this.#options;
    const [post] = waitingIn(stored, line, 1);
    const address = post && post.way !== 'desktop' ? addressOf(stored.settings(), post.way) : null;
    if (!post || address === null || this.#sending.has(post.id)) return Infinity;
    if (post.notBefore !== undefined && post.notBefore > stored.now()) return post.notBefore;
    this.#whenSent(post.id, postToWebhook(address, post, alarm, this.#stopped.signal), (commit, failure) => {
      if (commit.outbox.get(post.id)) recordTry(commit, line, post, failure);
    });
    return Infinity;
  }

  #whenSent<Outcome>(
    id: string,
    sending: Promise<Outcome>,
    record: (commit: Commit, outcome: Outcome) => void,
  ): void {
    const recordOutcome = async (outcome: Outcome): Promise<unknown> =>
      this.#stopped.signal.aborted ||
      this.#options.commits.record(id, (commit) => {
        record(commit, outcome);
        commit.afterCommit(() => this.#sending.delete(id));
      });
    this.#sending.set(id, sending.then(recordOutcome));
  }
}
