/** What the owner is to be told is written here, in the commit that causes it. The outbox sends it from there. */
import type { Place } from '../../src-shared/notice.ts';
import { excerpt } from '../../src-shared/shortened.ts';
import { formatInstant } from '../schedule/instants.ts';
import type { Outgoing, StoredSettings } from '../store/shapes.ts';
import type { Commit } from '../store/store.ts';
import { counted } from '../host/text.ts';

/** Beyond this the oldest give way. They remain in the log. */
const MOST_NOTICES = 100;
/** More results than this in one commit, as after a crash, would bury the screen. */
const MOST_AT_ONCE = 5;
const FOLDED_CHARS = 300;

export interface Alert {
  event: Outgoing['event'];
  summary: string;
  body: string;
  place?: Place | undefined;
}

export interface NoticeDraft extends Omit<Alert, 'event'> {
  /** Names the cause. A new notice takes the place of one with its key, which by default is its words. */
  key?: string;
  /** When the cause ends by itself. */
  until?: number;
}

export type WebhookWay = Exclude<Outgoing['way'], 'desktop'>;

export function webhookWayOf(event: Alert['event']): WebhookWay {
  return event === 'failed' || event === 'warning' ? 'bad_news' : 'good_news';
}

export function addressOf({ webhookUrl, webhookFailureUrl }: StoredSettings, way: WebhookWay): string | null {
  return way === 'bad_news' ? (webhookFailureUrl ?? webhookUrl) : webhookUrl;
}

/** A desktop notification, and the same to the webhook. */
export function alertOwner(
  commit: Commit,
  alert: Alert,
  reach: 'everywhere' | 'desktop' = 'everywhere',
): void {
  const webhook = webhookWayOf(alert.event);
  const posts = reach === 'everywhere' && addressOf(commit.settings(), webhook) !== null;
  for (const way of posts ? (['desktop', webhook] as const) : (['desktop'] as const))
    commit.outbox.put({ id: commit.newId('out'), at: formatInstant(commit.now()), ...alert, way, tries: 0 });
}

export function endNotice({ notices }: Pick<Commit, 'notices'>, key: string): void {
  for (const id of notices.ids('key = ?', key)) notices.delete(id);
}

/** In the window, until it is dismissed or its cause ends. */
export function keepNotice(commit: Commit, draft: NoticeDraft): void {
  const { summary, body, key = `${summary} ${body}` } = draft;
  endNotice(commit, key);
  for (const id of commit.notices.ids(`true ORDER BY id DESC LIMIT -1 OFFSET ${MOST_NOTICES - 1}`))
    commit.notices.delete(id);
  commit.notices.put({ id: commit.newId('ntc'), at: formatInstant(commit.now()), ...draft, key });
}

/** Notifications get lost, so the same words stay in the window. */
export function raiseNotice(commit: Commit, draft: NoticeDraft, reach?: 'everywhere' | 'desktop'): void {
  const { summary, body, place } = draft;
  keepNotice(commit, draft);
  alertOwner(commit, { event: 'warning', summary, body, place }, reach);
}

export function endExpiredNotices(commit: Commit): void {
  for (const id of commit.notices.ids('until <= ?', commit.now())) commit.notices.delete(id);
}

/** At the end of a commit: many results or failures at one moment become one, and so do many warnings. */
export function foldAlerts(commit: Commit): void {
  const fresh = [...commit.changed('outbox').values()].flatMap((each) => (each?.tries === 0 ? [each] : []));
  for (const [kind, all] of Map.groupBy(fresh, ({ event }) =>
    event === 'warning' || event === 'needs_you' ? event : 'runs',
  )) {
    const shown = all.filter(({ way }) => way === 'desktop');
    if (kind === 'needs_you' || shown.length <= MOST_AT_ONCE) continue;
    for (const { id } of all) commit.outbox.delete(id);
    const failed = shown.filter(({ event }) => event === 'failed').length;
    const body = excerpt(shown.map(({ summary }) => summary).join(', '), FOLDED_CHARS);
    const [event, summary]: [Alert['event'], string] =
      kind === 'warning'
        ? [kind, `${counted(shown.length, 'thing')} need you`]
        : failed > 0
          ? ['failed', `${counted(failed, 'run')} failed`]
          : ['result', `${counted(shown.length, 'run')} finished`];
    alertOwner(commit, { event, summary, body, place: { view: 'home' } });
  }
}
