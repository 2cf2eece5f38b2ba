import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { app, Menu, powerMonitor } from 'electron';
import { messageOf } from '../../src-shared/errors.ts';
import { startService } from '../service.ts';
import { dataFolder, PRIVATE_FOLDER } from '../store/data-folder.ts';
import { applicationMenu } from './application-menu.ts';
import { APP_ID, readLaunchOptions } from './launch-options.ts';
import { createLoginItem } from './login/login-item.ts';
import { messageBox } from './message-box.ts';
import { createNotifier } from './notifier.ts';
import { askThenQuit, stopOnQuit } from './quit.ts';
import { showTray } from './tray/tray.ts';
import { serveWindow } from './window/ipc.ts';
import { MainWindow } from './window/main-window.ts';
import { registerPageScheme } from './window/page.ts';

/** Chromium's lock lives in its profile, so a profile for each data folder gives one instance for each. */
function claimProfile(home: string, hidden: boolean): string | undefined {
  const profile = join(home, 'window');
  try {
    mkdirSync(profile, { recursive: true, mode: PRIVATE_FOLDER });
  } catch (error) {
    const fix = 'Make it a folder that you can write to, or set ROUTINES_HOME to another.';
    throw new Error(`The data folder ${home} cannot be used (${messageOf(error)}). ${fix}`, { cause: error });
  }
  app.setPath('userData', profile);
  return app.requestSingleInstanceLock({ hidden }) ? profile : undefined;
}

async function start(): Promise<void> {
  const options = readLaunchOptions(process.argv);
  if (options.home) process.env.ROUTINES_HOME = options.home;
  const home = dataFolder();
  const profile = claimProfile(home, options.hidden);
  if (!profile) return app.exit(0);

  if (process.platform === 'win32') app.setAppUserModelId(app.isPackaged ? APP_ID : process.execPath);
  registerPageScheme();
  const window = new MainWindow(join(profile, 'placement.json'));
  const starting = app.whenReady().then(() =>
    startService({
      home,
      owner: 'app',
      notifier: createNotifier((place) => window.show(place)),
      loginItem: createLoginItem(),
      commandPath: join(import.meta.dirname, 'cli.js'),
    }),
  );
  stopOnQuit(starting, () => window.destroy());
  const launchedAgain = (): void =>
    void starting.then(
      () => window.show(),
      () => {},
    );
  app.on('second-instance', (_event, _argv, _cwd, second) => {
    if (!(second as typeof options).hidden) launchedAgain();
  });

  const service = await starting;
  const { api, log } = service;
  // Electron's own answer is a dialog that would hold up every routine until someone closed it.
  process.on('uncaughtException', (error) => log.error('An unexpected error was ignored.', error));
  powerMonitor.on('resume', () => service.wake());
  app.on('activate', launchedAgain);

  const quit = askThenQuit(api, window);
  serveWindow(api, window);
  window.allow(log);
  Menu.setApplicationMenu(applicationMenu(quit));
  if (options.hidden) app.dock?.hide();
  else window.show();
  await showTray({ api, window, quit });
}

async function reportFailure(error: unknown): Promise<void> {
  const detail = messageOf(error);
  console.error(`Routines cannot start. ${detail}`);
  // While the dialog waits, a launch that would now work must not be handed to this one.
  app.releaseSingleInstanceLock();
  await app.whenReady();
  const title = 'Routines cannot start';
  await messageBox({ type: 'error', title, message: title, detail });
  app.exit(1);
}

// With no listener, closing the window would quit.
app.on('window-all-closed', () => {});
start().catch(reportFailure);
