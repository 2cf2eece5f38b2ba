import { app, Menu, powerSaveBlocker, Tray, type MenuItemConstructorOptions as Item } from 'electron';
import { messageOf } from '../../../src-shared/errors.ts';
import type { Api } from '../../api/api.ts';
import { trayIcon } from '../icons.ts';
import { ask } from '../protocol-call.ts';
import type { MainWindow } from '../window/main-window.ts';
import { followCore } from './follow.ts';
import type { TraySummary } from './summary.ts';

interface Doors {
  api: Api;
  window: MainWindow;
  quit: () => void;
}

/** In a menu, a single ampersand marks a shortcut letter and is not shown. */
const asText = (label: string): string => label.replaceAll('&', '&&');

async function runNow({ api, window }: Doors, { id, label }: TraySummary['runNow'][number]): Promise<void> {
  let detail: string | undefined;
  try {
    const { run } = await ask(api, 'routines.runNow', { id });
    if (run.status !== 'skipped') return;
    detail = run.detail;
  } catch (error) {
    detail = messageOf(error);
  }
  await window.showDialog({ type: 'info', title: 'Routines', message: `“${label}” did not run`, detail });
}

function menuFor(summary: TraySummary, doors: Doors): Menu {
  const { window, quit } = doors;
  const choices: Item[] = summary.runNow.map((routine) => ({
    label: asText(routine.label),
    click: () => void runNow(doors, routine),
  }));
  if (summary.moreToRun) choices.push({ label: 'All routines…', click: () => window.show({ view: 'home' }) });
  return Menu.buildFromTemplate([
    ...summary.sections.flatMap(({ title, lines }): Item[] => [
      { label: title, enabled: false },
      ...lines.map(({ label, place }) => ({ label: asText(label), click: () => window.show(place) })),
      { type: 'separator' },
    ]),
    { label: 'Open Routines', click: () => window.show() },
    { label: 'Run now', enabled: choices.length > 0, submenu: choices },
    { type: 'separator' },
    { label: 'Quit', click: quit },
  ]);
}

/** Keeps an idle computer from falling asleep in the middle of a run, and only then. */
function wakeLock(): (held: boolean) => void {
  let blocker: number | undefined;
  return (held) => {
    if (held) blocker ??= powerSaveBlocker.start('prevent-app-suspension');
    else if (blocker !== undefined) {
      powerSaveBlocker.stop(blocker);
      blocker = undefined;
    }
  };
}

export async function showTray(doors: Doors): Promise<void> {
  const tray = new Tray(trayIcon('idle'));
  // On macOS a click opens the menu.
  if (process.platform !== 'darwin') tray.on('click', () => doors.window.show());
  const stayAwake = wakeLock();
  const seen = await followCore(doors.api, (summary) => {
    tray.setImage(trayIcon(summary.state));
    tray.setToolTip(summary.tooltip);
    tray.setContextMenu(menuFor(summary, doors));
    stayAwake(summary.busy);
  });
  app.on('browser-window-focus', seen).on('browser-window-blur', seen);
}
