import { spawn } from 'node:child_process';
import { appendFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import { isAlive } from '../support/live-processes.ts';
import { onLinux, windowTitled } from './desktop.ts';
import { exitOf, expect, test } from './harness.ts';

// Elsewhere the login item is the real user's.
test.skip(!onLinux);

const entryOf = (home: string) => join(home, '.config/autostart/routines.desktop');

test('the login item starts the app hidden, on the same data folder', async ({ computer }) => {
  const home = join(computer.home, `100% "my" $data \\ it's`);
  const app = await computer.launch({ env: { ROUTINES_HOME: home } });
  await app.call('app.setStartAtLogin', { enabled: true });
  await app.quit();

  // GLib is what GNOME and Xfce read the entry with. A login has no ROUTINES_HOME.
  const env = { ...computer.env, ROUTINES_HOME: undefined };
  expect(
    await exitOf(spawn(which.sync('gio'), ['launch', entryOf(computer.home)], { env, stdio: 'ignore' })),
  ).toBe(0);
  const { pid, ...status } = await computer.call('app.status', {}, home);
  try {
    expect(status).toMatchObject({ owner: 'app', home });
    expect(await computer.call('app.getStartAtLogin', {}, home)).toEqual({ available: true, enabled: true });
    expect(windowTitled('Routines')).toBe('');
  } finally {
    process.kill(pid);
    await expect.poll(() => isAlive(pid)).toBe(false);
  }
});

test("start at login can be turned off, here or in the desktop's settings", async ({ computer, app }) => {
  const enabled = async () => (await app.call('app.getStartAtLogin', {})).enabled;
  expect(await enabled()).toBe(false);
  await app.call('app.setStartAtLogin', { enabled: true });
  expect(await enabled()).toBe(true);
  appendFileSync(entryOf(computer.home), 'Hidden=true\n');
  expect(await enabled()).toBe(false);
  await app.call('app.setStartAtLogin', { enabled: false });
  expect(existsSync(entryOf(computer.home))).toBe(false);
});
