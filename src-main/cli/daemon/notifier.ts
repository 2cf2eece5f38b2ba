import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { messageOf } from '../../../src-shared/errors.ts';
import { escapeMarkup, notificationText } from '../../host/text.ts';
import { type DesktopNotification, type Log, NoDesktop, type Notifier } from '../../host/ports.ts';

const SHOW_WAIT_MS = 5000;
/** More than anyone could read. Past it, a burst goes to the log. */
const MAX_WAITING = 50;
/** After a failure, the desktop is not tried again for this long. */
const REST_MS = 10_000;

/** Shows notifications on `desktop`, one at a time, and prints those that it cannot show. */
export function createNotifier(desktop: Notifier, log: (level: keyof Log, line: string) => void): Notifier {
  let queue = Promise.resolve();
  let waiting = 0;
  let failedAt = -Infinity;

  function toLog({ summary, body }: DesktopNotification): never {
    log('info', `Notification: ${summary}${body ? `: ${body}` : ''}`);
    throw new NoDesktop('No desktop showed it.');
  }

  async function deliver(notification: DesktopNotification): Promise<void> {
    if (performance.now() - failedAt < REST_MS) return toLog(notification);
    try {
      await desktop.show(notification);
      log('debug', `Shown on the desktop: ${notification.summary}`);
    } catch (error) {
      failedAt = performance.now();
      log('debug', `No desktop takes notifications: ${messageOf(error)}`);
      toLog(notification);
    }
  }

  return {
    async show(notification) {
      if (waiting >= MAX_WAITING) return toLog(notification);
      waiting += 1;
      const delivered = queue.then(() => deliver(notification));
      queue = delivered.catch(() => {});
      return delivered.finally(() => (waiting -= 1));
    },
  };
}

/** The system's own program for notifications. The text reaches it as arguments or variables, never as code. */
export function desktopNotifier(platform: NodeJS.Platform): Notifier {
  return {
    async show({ summary, body = '' }) {
      const { program, args, env } = invocation(platform, notificationText(summary), notificationText(body));
      await promisify(execFile)(program, args, {
        env: { ...process.env, ...env },
        timeout: SHOW_WAIT_MS,
        killSignal: 'SIGKILL',
        windowsHide: true,
      });
    },
  };
}

const APPLESCRIPT = `on run argv
display notification (item 2 of argv) with title (item 1 of argv)
end run`;

/** A toast must come from a registered app, and PowerShell is one on every Windows. */
const POWERSHELL = [
  "$ErrorActionPreference = 'Stop'",
  '$manager = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime]',
  "$toast = $manager::GetTemplateContent('ToastText02')",
  "$lines = $toast.GetElementsByTagName('text')",
  '$lines.Item(0).InnerText = [string]$env:ROUTINES_SUMMARY',
  '$lines.Item(1).InnerText = [string]$env:ROUTINES_BODY',
  String.raw`$app = '{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe'`,
  '$manager::CreateToastNotifier($app).Show([Windows.UI.Notifications.ToastNotification]::new($toast))',
].join('; ');

function invocation(
  platform: NodeJS.Platform,
  summary: string,
  body: string,
): { program: string; args: string[]; env?: NodeJS.ProcessEnv } {
  if (platform === 'darwin') return { program: 'osascript', args: ['-e', APPLESCRIPT, '--', summary, body] };
  if (platform === 'win32') {
    const env = { ROUTINES_SUMMARY: summary, ROUTINES_BODY: body };
    return {
      program: 'powershell.exe',
      args: ['-NoProfile', '-NonInteractive', '-Command', POWERSHELL],
      env,
    };
  }
  // In the body only, notify-send reads backslash escapes and the server reads markup.
  const escaped = escapeMarkup(body.replaceAll('\\', '\\\\'));
  return { program: 'notify-send', args: ['--app-name=Routines', '--', summary, escaped] };
}
