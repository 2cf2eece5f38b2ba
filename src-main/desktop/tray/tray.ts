import { app, Menu, Tray, type MenuItemConstructorOptions as Item } from 'electron';
import { messageOf } from '../../../src-shared/errors.ts';
import { trayIcon } from '../icons.ts';
import type { Owner } from '../owner/owner.ts';
import { ask } from '../protocol-call.ts';
import type { MainWindow } from '../window/main-window.ts';
import { followCore, type Follower } from './follow.ts';
import { PAUSES } from './pauses.ts';
import type { TraySummary } from './summary.ts';

interface Doors {
  owner: Owner;
  window: MainWindow;
  quit: () => void;
}

/** In a menu, a single ampersand marks a shortcut letter and is not shown. */
const asText = (label: string): string => label.replaceAll('&', '&&');

/** The menu has closed by the time that the answer comes, so a refusal gets a dialog. */
function action({ window }: Doors, label: string, failure: string, act: () => Promise<unknown>): Item {
  const explain = (error: unknown): unknown =>
    window.showDialog({ type: 'warning', title: app.name, message: failure, detail: messageOf(error) });
  return { label: asText(label), click: () => void act().catch(explain) };
}

function runNowItem({ runNow, moreToRun }: TraySummary, doors: Doors): Item {
  const choices = runNow.map(({ id, label }) =>
    action(doors, label, `“${label}” did not run`, async () => {
      const { run } = await ask(doors.owner, 'routines.runNow', { id });
      if (run.status === 'skipped') throw new Error(run.detail);
    }),
  );
  if (moreToRun)
    choices.push({ label: 'All routines…', click: () => doors.window.show({ view: 'routines' }) });
  return { label: 'Run now', enabled: choices.length > 0, submenu: choices };
}

function pauseItem({ paused }: TraySummary, doors: Doors): Item {
  const { owner } = doors;
  if (paused) return action(doors, 'Resume', 'Routines are still paused', () => ask(owner, 'app.resume', {}));
  const choices = Object.entries(PAUSES).map(([label, pause]) =>
    action(doors, label, 'Routines were not paused', async () =>
      ask(owner, 'app.pause', pause(Date.now(), await ask(owner, 'zones.offsets', {}))),
    ),
  );
  return { label: 'Pause all', submenu: choices };
}

function menuFor(summary: TraySummary, doors: Doors): Menu {
  const { owner, window, quit } = doors;
  return Menu.buildFromTemplate([
    ...summary.sections.flatMap(({ title, lines }): Item[] => [
      { label: title, enabled: false },
      ...lines.map(({ label, place }) => ({ label: asText(label), click: () => window.show(place) })),
      { type: 'separator' },
    ]),
    { label: 'Open Routines', click: () => window.show() },
    runNowItem(summary, doors),
    pauseItem(summary, doors),
    { type: 'separator' },
    { label: owner.is === 'daemon' ? 'Quit (the daemon keeps running)' : 'Quit', click: quit },
  ]);
}

function showTray(doors: Doors): Follower {
  const tray = new Tray(trayIcon('idle'));
  // On macOS a click opens the menu.
  if (process.platform !== 'darwin') tray.on('click', () => doors.window.show());
  const follower = followCore(doors.owner, (summary) => {
    tray.setImage(trayIcon(summary.state));
    tray.setToolTip(summary.tooltip);
    tray.setContextMenu(menuFor(summary, doors));
  });
  app.on('browser-window-focus', follower.seen).on('browser-window-blur', follower.seen);
  return follower;
}

/** Returns a function that shows the tray and fills it from the core, at first and whenever it may be stale. */
export function createTray(doors: Doors): () => void {
  let follower: Follower | undefined;
  return () => {
    follower ??= showTray(doors);
    follower.read().catch((error: unknown) => doors.owner.log.error('The tray could not be filled.', error));
  };
}
