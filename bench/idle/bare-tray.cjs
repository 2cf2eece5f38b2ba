// The least that an Electron tray app can be: an icon with a menu, and an empty window when it is launched again.
const { join } = require('node:path');
const { app, BrowserWindow, Menu, Tray } = require('electron');

if (!app.requestSingleInstanceLock()) app.exit(0);
app.on('window-all-closed', () => {});
app.on('second-instance', () => new BrowserWindow().loadURL('data:text/html,<title>Routines</title>'));
app.on('ready', () => {
  globalThis.tray = new Tray(join(__dirname, '../../resources/tray/idle.png'));
  globalThis.tray.setContextMenu(Menu.buildFromTemplate([{ role: 'quit' }]));
});
