import { messageOf } from '../../src-shared/errors.ts';
import type { Notice } from '../../src-shared/notice.ts';
import type { Context } from '../context.ts';
import type { DesktopNotification } from '../ports.ts';
import { formatInstant } from '../schedule/instants.ts';
import { byId } from '../store/table.ts';

/** Beyond this the oldest give way. They remain in the log. */
const MOST_NOTICES = 100;

export function notify({ notifier, log }: Context, notification: DesktopNotification): void {
  notifier
    .show(notification)
    .catch((error: unknown) => log.error(`Could not show “${notification.summary}”: ${messageOf(error)}`));
}

/** Notifications get lost, so the same words stay in the window until they are dismissed. */
export function tellOwner(context: Context, notice: Omit<Notice, 'id' | 'at'>): void {
  const { live, journal, clock, log } = context;
  const notices = live.notices.all().toSorted(byId);
  if (notices.some(({ summary, body }) => summary === notice.summary && body === notice.body)) return;
  for (const { id } of notices.slice(0, 1 - MOST_NOTICES)) live.notices.delete(id);
  live.notices.put({ id: context.newId('ntc'), at: formatInstant(clock.now()), ...notice });
  journal.afterCommit(() => {
    log.info(`${notice.summary}. ${notice.body}`);
    notify(context, notice);
  });
}
