import { dialog, type BrowserWindow, type MessageBoxOptions } from 'electron';

const NUDGE_MS = 100;

/** Shows a dialog and gives the index of the button chosen. */
export async function messageBox(options: MessageBoxOptions, parent?: BrowserWindow): Promise<number> {
  // On Linux the answer is only delivered when some script next runs, which in an idle app may be never.
  const nudge = setInterval(() => {}, NUDGE_MS);
  try {
    return (await (parent ? dialog.showMessageBox(parent, options) : dialog.showMessageBox(options)))
      .response;
  } finally {
    clearInterval(nudge);
  }
}
