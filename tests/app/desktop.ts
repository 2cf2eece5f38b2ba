import { spawn, spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from '@playwright/test';

/** The Linux desktop that the tests run on: a window manager, a tray and a notification service, all real. */

export const onLinux = process.platform === 'linux';

/** Runs a desktop tool and gives what it printed. */
export function tool(command: string, ...args: (string | number)[]): string {
  return spawnSync(command, args.map(String), { encoding: 'utf8' }).stdout.trim();
}

/** The id of the visible window with exactly this title, or ''. */
export const windowTitled = (title: string) =>
  tool('xdotool', 'search', '--onlyvisible', '--name', `^${title}$`);

export async function dialogTitled(title: string) {
  await expect.poll(() => windowTitled(title)).not.toBe('');
  return windowTitled(title);
}

/** Types on the real keyboard, into a window that is given the focus first. */
export function press(window: string, ...keys: string[]) {
  tool('xdotool', 'windowactivate', '--sync', window, 'key', '--delay', 100, ...keys);
}

export default async function startDesktop() {
  if (!process.env.ROUTINES_TEST_ELECTRON) throw new Error('Run these tests with `npm run test:app`.');
  if (!onLinux) return undefined;
  const home = mkdtempSync(join(tmpdir(), 'routines-desktop-'));
  const { PATH, DISPLAY, XAUTHORITY, DBUS_SESSION_BUS_ADDRESS } = process.env;
  const env = { PATH, DISPLAY, XAUTHORITY, DBUS_SESSION_BUS_ADDRESS, HOME: home, NO_AT_BRIDGE: '1' };
  const start = (command: string, ...args: string[]) => spawn(command, args, { env, stdio: 'ignore' });

  // Openbox can lose a window that appears while it is still starting.
  const ready = join(home, 'ready');
  const parts = [start('openbox', '--startup', `touch '${ready}'`), start('dunst')];
  await expect.poll(() => existsSync(ready), { timeout: 30_000 }).toBe(true);
  parts.push(
    start(
      'trayer',
      '--edge',
      'top',
      '--align',
      'left',
      '--widthtype',
      'pixel',
      '--width',
      '200',
      '--height',
      '26',
    ),
  );
  await expect.poll(() => windowTitled('panel'), { timeout: 30_000 }).not.toBe('');
  return () => {
    for (const part of parts) part.kill();
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  };
}
