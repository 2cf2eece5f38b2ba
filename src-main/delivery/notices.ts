import { messageOf } from '../../src-shared/errors.ts';
import type { Notice, Place } from '../../src-shared/notice.ts';
import type { Context } from '../context.ts';
import { formatInstant } from '../schedule/instants.ts';
import { byId } from '../store/table.ts';
import type { WebhookNotice } from './webhook.ts';

/** Beyond this the oldest give way. They remain in the log. */
const MOST_NOTICES = 100;

export interface Alert extends WebhookNotice {
  place?: Place | undefined;
}

export type NoticeDraft = Omit<Notice, 'id' | 'at'>;

function showOnDesktop({ notifier, log }: Context, { summary, body, place }: NoticeDraft): void {
  notifier
    .show({ summary, body, place })
    .catch((error: unknown) => log.error(`Could not show “${summary}”: ${messageOf(error)}`));
}

/** Outside a commit: a desktop notification, and the same to the webhook. */
export function notify(context: Context, alert: Alert): void {
  showOnDesktop(context, alert);
  context.webhook.send(alert);
}

/** Notifications get lost, so the same words stay in the window until they are dismissed. */
export function tellOwner(
  context: Context,
  notice: NoticeDraft,
  reach: 'everywhere' | 'desktop' = 'everywhere',
): void {
  const { live, journal, clock, log } = context;
  const notices = live.notices.all().toSorted(byId);
  if (notices.some(({ summary, body }) => summary === notice.summary && body === notice.body)) return;
  for (const { id } of notices.slice(0, 1 - MOST_NOTICES)) live.notices.delete(id);
  live.notices.put({ id: context.newId('ntc'), at: formatInstant(clock.now()), ...notice });
  journal.afterCommit(() => {
    // A notice about a run quotes its detail, which may quote a gate, a script or an agent.
    const isOfRun = notice.place?.view === 'routine' && notice.place.runId !== undefined;
    log.info(isOfRun ? `${notice.summary}.` : `${notice.summary}. ${notice.body}`);
    if (reach === 'desktop') showOnDesktop(context, notice);
    else notify(context, { event: 'warning', ...notice });
  });
}
