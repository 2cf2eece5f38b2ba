import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { findElectron, PROJECT, run } from './electron.ts';

const playwright = [
  process.execPath,
  join(PROJECT, 'node_modules/@playwright/test/cli.js'),
  'test',
  ...process.argv.slice(2),
];
const env = { ROUTINES_TEST_ELECTRON: findElectron() };

if (process.platform !== 'linux') process.exit(await run(playwright, env));

/** What the tests make a desktop from, and the Debian package of each. */
const DESKTOP = {
  'xvfb-run': 'xvfb',
  'dbus-run-session': 'dbus',
  openbox: 'openbox',
  trayer: 'trayer',
  dunst: 'dunst',
  xdotool: 'xdotool',
  gio: 'libglib2.0-bin',
};
const missing = Object.entries(DESKTOP).filter(
  ([program]) => spawnSync('sh', ['-c', `command -v ${program}`]).status !== 0,
);
if (missing.length > 0) {
  console.error(
    `The app's tests need a desktop of their own. Install: ${missing.map(([, name]) => name).join(' ')}`,
  );
  process.exit(1);
}

// A screen and a session bus of their own, so that no window, icon or notification reaches the user's desktop.
const screen = [
  'xvfb-run',
  '--auto-servernum',
  '--server-args=-screen 0 1440x900x24 -noreset',
  'dbus-run-session',
  '--',
];
process.exit(
  await run([...screen, ...playwright], { ...env, WAYLAND_DISPLAY: undefined, XDG_SESSION_TYPE: 'x11' }),
);
