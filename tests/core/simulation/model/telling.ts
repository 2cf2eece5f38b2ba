import assert from 'node:assert/strict';
import { DAY, MINUTE, SECOND } from './calendar.ts';
import type { Model } from './model.ts';

const MOST_AT_ONCE = 5;
const TRIES_BEFORE_TELLING = 6;
export const SET_BACK = 'The clock was set back';

interface Alert {
  event: string;
  /** The routine or bot that it is about, if any. */
  name: string;
  title: string;
  /** What its body must hold. */
  says?: string[];
  desktopOnly?: boolean;
}

/** On its way by one route. Within one commit, only alerts about the same thing have an order. */
interface Sent extends Alert {
  commit: number;
  at: number;
}

export type Answer = { status: number; retryAfter?: number } | 'unreachable';

const titleOf = (name: string, words: string) => (name && words ? `“${name}” ${words}` : name || words);
export const withoutAmount = (title: string) => title.replace(/(?<=set back) by .*/, '');

function take(line: Sent[], title: string, body: string, route: string): Sent {
  const first = line.filter(({ commit }) => commit === line[0].commit);
  const found = first.find((alert) => alert.title === withoutAmount(title));
  const expected = first.map((alert) => alert.title).join(', ') || 'nothing';
  assert.ok(
    found && (!found.name || found === first.find(({ name }) => name === found.name)),
    `${route} got “${title}: ${body}”, and was to get ${expected}`,
  );
  for (const words of found.says ?? []) assert.ok(body.includes(words), `“${body}” does not say “${words}”`);
  return found;
}

/** What the owner is owed: notices in the window, desktop notifications, and posts to the webhook. */
export class Telling {
  notices: { title: string; at: number; until: number; key: unknown }[] = [];
  #model: Model;
  #fresh: Alert[] = [];
  #commits = 0;
  #desktop: Sent[] = [];
  /** Shown, and shown again if Routines is killed before it has recorded that. */
  #shown: Sent[] = [];
  #direct: { title: string; isLate: boolean }[] = [];
  #posts: Sent[] = [];
  #tried: { post: Sent; answer: Answer } | undefined;
  #tries = 0;
  nextTryAt = -Infinity;
  /** "Routines cannot save" is in no queue, and gets one try by each route. */
  #unsaved = new Set<'desktop' | 'webhook'>();

  constructor(model: Model) {
    this.#model = model;
  }

  alert(event: string, name: string, words: string, more: Partial<Alert> = {}) {
    this.#model.count(`told: ${words || event}`);
    this.#fresh.push({ event, name, title: titleOf(name, words), ...more });
  }

  /** An alert that also stays in the window. It takes the place of one with the same key. */
  warn(name: string, words: string, { until = Infinity, key = titleOf(name, words), ...more }: any = {}) {
    this.endNotice(key);
    this.notices.push({ title: titleOf(name, words), at: this.#model.now, until, key });
    this.alert('warning', name, words, more);
  }

  endWarning(name: string, words: string) {
    this.endNotice(titleOf(name, words));
  }

  endNotice(key: unknown) {
    if (this.notices.length > 0) this.notices = this.notices.filter((notice) => notice.key !== key);
  }

  /** The oldest with this title. */
  dismiss({ title, othersLikeIt }) {
    // Those of the clock differ only in amounts, which the model does not spell. It keeps one for all of them.
    if (title === SET_BACK && othersLikeIt) return;
    this.endNotice(this.notices.find((notice) => notice.title === title)?.key);
  }

  /** A deferred notification goes straight to the desktop. */
  showOnce(title: string, isLate: boolean) {
    this.#direct.push({ title, isLate });
    if (isLate) this.#model.count('told: a late notification');
  }

  endExpiredWarnings() {
    this.notices = this.notices.filter(({ until }) => until > this.#model.now);
  }

  warnThatSavingFails() {
    this.#model.count('told: Routines cannot save');
    this.#unsaved = new Set(['desktop', 'webhook']);
  }

  /** At the end of a commit. */
  sendFresh() {
    const fresh = this.#fresh.splice(0);
    const isWarning = ({ event }: Alert) => event === 'warning';
    const fold = (all: Alert[], many: Alert[], event: string, title: string) => {
      if (many.length <= MOST_AT_ONCE) return all;
      this.#model.count('told: many as one');
      return [...all.filter((alert) => !many.includes(alert)), { event, name: '', title }];
    };
    const foldWarnings = (all: Alert[]) =>
      fold(all, all.filter(isWarning), 'warning', `${all.filter(isWarning).length} things need you`);
    const results = fresh.filter((alert) => !isWarning(alert));
    const failed = results.filter(({ event }) => event === 'failed').length;
    const title =
      failed > 0 ? `${failed} ${failed === 1 ? 'run' : 'runs'} failed` : `${results.length} runs finished`;
    const when = { commit: this.#commits++, at: this.#model.now };
    for (const alert of fold(foldWarnings(fresh), results, failed > 0 ? 'failed' : 'result', title))
      this.#desktop.push({ ...alert, ...when });
    for (const alert of foldWarnings(fresh.filter(({ desktopOnly }) => !desktopOnly)))
      this.#posts.push({ ...alert, ...when });
  }

  expectShown({ summary, body }) {
    if (summary === 'Routines cannot save' && this.#unsaved.delete('desktop')) return;
    if (summary === this.#direct[0]?.title)
      return assert.equal(
        /late\)/.test(body),
        this.#direct.shift()!.isLate,
        `whether “${body}” says it is late`,
      );
    const shown = take(this.#desktop, summary, body, 'The desktop');
    this.#desktop.splice(this.#desktop.indexOf(shown), 1);
    this.#shown.push(shown);
  }

  expectPost({ event, title, message }, answer: Answer) {
    if (title === 'Routines cannot save' && this.#unsaved.delete('webhook')) return;
    assert.ok(!this.#tried && this.nextTryAt <= this.#model.now, `“${title}” was posted too soon`);
    const post = take(this.#posts, title, message, 'The webhook');
    assert.equal(event, post.event, `the event of “${title}”`);
    this.#tried = { post, answer };
  }

  /** With Routines running, and able to save. */
  expectNothingDue() {
    const posts = this.nextTryAt <= this.#model.now ? this.#posts : [];
    const titles = [...this.#direct, ...this.#desktop, ...posts].map(({ title }) => title);
    assert.deepEqual([...titles, ...this.#unsaved], [], 'The owner was not told of these');
  }

  /** In a commit that holds. */
  recordSending() {
    this.#shown = [];
    if (!this.#tried) return;
    const { now } = this.#model;
    const { post, answer } = this.#tried;
    const { status = 500, retryAfter = 0 } = answer === 'unreachable' ? {} : answer;
    const isOld = ({ at }: Sent) => now - at >= DAY;
    this.#tried = undefined;
    this.#tries++;
    this.#model.count(`post: ${answer === 'unreachable' ? answer : status}`);
    if (status < 500 && status !== 429) return this.#drop([post], status !== 200);
    if (isOld(post) && this.#tries >= TRIES_BEFORE_TELLING) {
      this.#model.count('post: given up after a day');
      return this.#drop(this.#posts.filter(isOld), true);
    }
    this.nextTryAt =
      now + Math.max(retryAfter * SECOND, Math.min(5 * SECOND * 2 ** (this.#tries - 1), 5 * MINUTE));
    if (this.#tries === TRIES_BEFORE_TELLING) this.#tellOfChannel('are not reaching');
  }

  #drop(posts: Sent[], areLost: boolean) {
    this.#posts = this.#posts.filter((post) => !posts.includes(post));
    [this.#tries, this.nextTryAt] = [0, -Infinity];
    if (areLost) this.#tellOfChannel('did not reach');
    else this.endNotice('channel');
  }

  /** The desktop hears of it unless the window says the same already. */
  #tellOfChannel(what: string) {
    const title = `Posts ${what} the channel “hook”`;
    const told = this.notices.find((notice) => notice.title === title);
    if (!told) return this.warn('', title, { key: 'channel', desktopOnly: true });
    this.endNotice('channel');
    this.notices.push({ ...told, at: this.#model.now });
  }

  forgetUnrecorded() {
    if (this.#shown.length > 0 || this.#tried) this.#model.count('told: again after a kill');
    this.#desktop.unshift(...this.#shown.splice(0));
    this.#tried = undefined;
    this.#direct = [];
    this.#unsaved.clear();
  }

  undoWrongClock() {
    const { now } = this.#model;
    this.notices = this.notices.filter(({ at, until }) => until === Infinity || at <= now);
    for (const post of this.#posts) post.at = Math.min(post.at, now);
  }
}
