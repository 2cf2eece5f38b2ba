import type { Place } from '../../src-shared/notice.ts';

/** What the core needs from the program around it: the app, the daemon or a test. */

export interface DesktopNotification {
  /** Plain text, as is `body`: a notifier escapes both for any server that reads markup. */
  summary: string;
  body?: string;
  /** Where a click leads. */
  place?: Place;
}

export interface Notifier {
  /** Resolves once the notification is handed over, and rejects with the cause when it cannot be. */
  show(notification: DesktopNotification): Promise<void>;
}

export interface LoginItem {
  isEnabled(): Promise<boolean>;
  setEnabled(enabled: boolean): Promise<void>;
}

/** Told whenever the answer changes to: is a run under way that sleep would interrupt? */
export type KeepAwake = (awake: boolean) => void;

export interface Log {
  debug(line: string): void;
  info(line: string): void;
  error(line: string, cause?: unknown): void;
}
