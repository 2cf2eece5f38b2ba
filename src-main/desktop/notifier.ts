import { Notification } from 'electron';
import type { Place } from '../../src-shared/notice.ts';
import { within } from '../host/within.ts';
import type { Notifier } from '../host/ports.ts';
import { SMALL_ICON } from './icons.ts';
import { escapeMarkup, notificationText } from '../host/text.ts';

/** A notification that has been garbage collected no longer reports a click. */
const CLICKABLE_NOTIFICATIONS = 100;
const HANDOVER_MS = 10_000;

const FIX =
  process.platform === 'linux'
    ? 'Check that a notification service is running.'
    : 'Allow notifications from Routines in the system settings.';

export function createNotifier(open: (place: Place | undefined) => void): Notifier {
  const recent: Notification[] = [];
  return {
    async show({ summary, body = '', place }) {
      if (!Notification.isSupported()) throw new Error(`This desktop cannot show notifications. ${FIX}`);
      const text = notificationText(body);
      const notification = new Notification({
        title: notificationText(summary),
        // Linux servers read markup in the body, though never in the title.
        body: process.platform === 'linux' ? escapeMarkup(text) : text,
        // macOS shows the app's icon by itself.
        ...(process.platform === 'darwin' ? {} : { icon: SMALL_ICON }),
      });
      notification.on('click', () => open(place));
      if (recent.push(notification) > CLICKABLE_NOTIFICATIONS) recent.shift();

      const handedOver = new Promise<boolean>((resolve) => {
        notification.once('show', () => resolve(true)).once('failed', () => resolve(false));
      });
      notification.show();
      if (!(await within(HANDOVER_MS, handedOver))) {
        throw new Error(`The desktop did not take the notification. ${FIX}`);
      }
    },
  };
}
