import { app } from 'electron';
import { callCore, type CoreConnection } from './connection/core-connection.ts';
import type { MainWindow } from './window/main-window.ts';

/** However the app is told to quit, the service stops first. Nothing is asked: at logout nobody could answer. */
export function stopOnQuit(core: CoreConnection, closeWindow: () => void): void {
  let stopping = false;
  app.on('before-quit', (event) => {
    event.preventDefault();
    if (stopping) return;
    stopping = true;
    closeWindow();
    core.stop().then(
      () => app.exit(0),
      (error: unknown) => {
        console.error('Routines did not stop cleanly.', error);
        app.exit(1);
      },
    );
  });
  // These replace Chromium's handlers, which are set before `ready` and let a repeated signal kill at once.
  void app.whenReady().then(() => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => app.quit());
  });
}

async function confirmQuit(core: CoreConnection, window: MainWindow): Promise<boolean> {
  if (core.runsIn !== 'app') return true;
  const { openRuns } = await callCore(core, 'app.status', {});
  if (openRuns === 0) return true;
  const response = await window.showDialog({
    type: 'warning',
    title: 'Quit Routines',
    message: openRuns === 1 ? 'A run has not finished' : `${openRuns} runs have not finished`,
    detail: 'Quitting stops what is running, and nothing runs until you open Routines again.',
    buttons: ['Keep running', 'Quit anyway'],
    defaultId: 0,
    cancelId: 0,
    noLink: true,
  });
  return response === 1;
}

/** The Quit command of the tray and the menu. It warns when it would end open runs. */
export function createQuitCommand(core: CoreConnection, window: MainWindow): () => void {
  let asking = false;
  return async () => {
    if (asking) return;
    asking = true;
    // A core that cannot answer is no reason to be unable to quit.
    if (await confirmQuit(core, window).catch(() => true)) app.quit();
    asking = false;
  };
}
