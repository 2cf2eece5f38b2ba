import { app, type BrowserWindow, dialog, type MessageBoxOptions } from 'electron';
import { messageOf } from '../../src-shared/errors.ts';

const NUDGE_MS = 100;

/** Shows a dialog and gives the index of the button chosen. */
export async function showMessageBox(options: MessageBoxOptions, parent?: BrowserWindow): Promise<number> {
  // On Linux the answer is only delivered when some script next runs, which in an idle app may be never.
  const nudge = setInterval(() => {}, NUDGE_MS);
  try {
    return (await (parent ? dialog.showMessageBox(parent, options) : dialog.showMessageBox(options)))
      .response;
  } finally {
    clearInterval(nudge);
  }
}

export async function showFailureAndExit(title: string, error: unknown): Promise<void> {
  const detail = messageOf(error);
  console.error(`${title}. ${detail}`);
  // While the dialog waits, a launch that would now work must not be handed to this one.
  app.releaseSingleInstanceLock();
  await app.whenReady();
  await showMessageBox({ type: 'error', title, message: title, detail });
  app.exit(1);
}
