import { spawnSync } from 'node:child_process';
import { expect } from '@playwright/test';

/** Drives the Linux desktop that the tests run on: a window manager, a tray and a notification service, all real. */

export const onLinux = process.platform === 'linux';

/** xdotool waits for ever to focus a window that has just closed. */
const TOOL_MS = 15_000;

/** Runs a desktop tool and gives what it printed. */
export function tool(command: string, ...args: (string | number)[]): string {
  return spawnSync(command, args.map(String), { encoding: 'utf8', timeout: TOOL_MS }).stdout.trim();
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
