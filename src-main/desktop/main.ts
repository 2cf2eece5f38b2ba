import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { app, Menu, powerMonitor } from 'electron';
import { messageOf } from '../../src-shared/errors.ts';
import { startService } from '../service.ts';
import { dataFolder, PRIVATE_FOLDER } from '../store/data-folder.ts';
import { createKeepAwake } from './keep-awake.ts';
import { APP_ID, readLaunchOptions } from './launch-options.ts';
import { createLoginItem } from './login/login-item.ts';
import { applicationMenu } from './menu/application-menu.ts';
import { messageBox } from './message-box.ts';
import { createNotifier } from './notifier.ts';
import { linkToDaemon } from './owner/daemon-link.ts';
import { Owner } from './owner/owner.ts';
import { askThenQuit, stopOnQuit } from './quit.ts';
import { createTray } from './tray/tray.ts';
import { serveWindow } from './window/ipc.ts';
import { MainWindow } from './window/main-window.ts';
import { registerPageScheme } from './window/page.ts';

/** Making the tray, and reading every routine for it, would hold up a window that is opening. */
const TRAY_DELAY_MS = 1000;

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
  // Spares Electron building a menu of its own.
  Menu.setApplicationMenu(null);
  await app.whenReady();

  const window = new MainWindow(join(profile, 'placement.json'), () => owner.log);
  const loginItem = createLoginItem();
  const owner: Owner = new Owner({
    startService: () =>
      startService({
        home,
        owner: 'app',
        notifier: createNotifier((place) => window.show(place)),
        loginItem,
        keepAwake: createKeepAwake(),
        commandPath: join(import.meta.dirname, 'cli.js'),
      }),
    linkToDaemon: () => linkToDaemon(home, loginItem),
    onChange() {
      fillTray();
      window.reload();
    },
    onFailure: (error) => void reportFailure('Your routines are not running', error),
  });
  const quit = askThenQuit(owner, window);
  const fillTray = createTray({ owner, window, quit });
  stopOnQuit(owner, () => window.destroy());
  serveWindow(owner, window);
  Menu.setApplicationMenu(applicationMenu(window, quit));
  app.on('second-instance', (_event, _argv, _cwd, second) => {
    if (!(second as typeof options).hidden) window.show();
  });

  // Before the core, so that the page's process starts meanwhile.
  if (options.hidden) app.dock?.hide();
  else window.show();
  await owner.start().catch((error: unknown) => {
    window.destroy();
    throw error;
  });

  // Electron's own answer is a dialog that would hold up every routine until someone closed it.
  process.on('uncaughtException', (error) => owner.log.error('An unexpected error was ignored.', error));
  app.on('activate', () => window.show());
  powerMonitor.on('resume', () => {
    owner.service?.wake();
    // The computer may have woken in another zone.
    fillTray();
  });
  if (!options.hidden) await sleep(TRAY_DELAY_MS);
  fillTray();
}

async function reportFailure(title: string, error: unknown): Promise<void> {
  const detail = messageOf(error);
  console.error(`${title}. ${detail}`);
  // While the dialog waits, a launch that would now work must not be handed to this one.
  app.releaseSingleInstanceLock();
  await app.whenReady();
  await messageBox({ type: 'error', title, message: title, detail });
  app.exit(1);
}

// With no listener, closing the window would quit.
app.on('window-all-closed', () => {});
start().catch((error: unknown) => reportFailure('Routines cannot start', error));
