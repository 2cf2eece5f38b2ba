import { app, Menu, type MenuItemConstructorOptions as Item } from 'electron';
import { APP_ICON } from './icons.ts';

const separator: Item = { type: 'separator' };
const only = (condition: boolean, ...items: Item[]): Item[] => (condition ? items : []);

export function applicationMenu(quit: () => void): Menu {
  const mac = process.platform === 'darwin';
  // Not the `quit` role, which would skip the warning.
  const quitItem: Item = { id: 'quit', label: 'Quit Routines', accelerator: 'CmdOrCtrl+Q', click: quit };
  app.setAboutPanelOptions({
    applicationName: app.name,
    applicationVersion: app.getVersion(),
    iconPath: APP_ICON,
  });

  return Menu.buildFromTemplate([
    ...only(mac, {
      label: app.name,
      submenu: [
        { role: 'about' },
        separator,
        { role: 'services' },
        separator,
        { role: 'hide' },
        { role: 'hideOthers' },
        { role: 'unhide' },
        separator,
        quitItem,
      ],
    }),
    {
      label: '&File',
      submenu: [{ role: 'close', label: 'Close Window' }, ...only(!mac, separator, quitItem)],
    },
    { role: 'editMenu' },
    {
      label: '&View',
      submenu: [
        { role: 'resetZoom' },
        { role: 'zoomIn' },
        // On most keyboards the plus sign needs Shift.
        { role: 'zoomIn', accelerator: 'CmdOrCtrl+=', visible: false },
        { role: 'zoomOut' },
        separator,
        { role: 'togglefullscreen' },
        ...only(!app.isPackaged, separator, { role: 'reload' }, { role: 'toggleDevTools' }),
      ],
    },
    mac ? { role: 'windowMenu' } : { label: '&Help', submenu: [{ role: 'about', label: 'About Routines' }] },
  ]);
}
