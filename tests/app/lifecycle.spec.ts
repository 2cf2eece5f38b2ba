import { spawn } from 'node:child_process';
import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT } from '../../scripts/electron.ts';
import { isAlive } from '../support/live-processes.ts';
import { dialogTitled, onLinux, press, windowTitled } from './desktop.ts';
import { exitOf, expect, test, type App } from './harness.ts';

const posix = process.platform !== 'win32';
const bounds = (app: App) =>
  app.electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0]!.getBounds());

test('a second launch brings the window up, and leaves one owner', async ({ computer, app }) => {
  await app.closeWindow();
  expect(await exitOf(computer.launchPlain({ args: ['--hidden'] }))).toBe(0);
  expect(await app.windowCount()).toBe(0);
  expect(await exitOf(computer.launchPlain())).toBe(0);
  expect(await app.call('app.status', {})).toMatchObject({
    owner: 'app',
    pid: await app.electron.evaluate(() => process.pid),
  });
});

test('another data folder gets an app of its own', async ({ computer, app }) => {
  const other = await computer.launch({ env: { ROUTINES_HOME: join(computer.home, 'other') } });
  expect((await other.call('app.status', {})).home).toBe(join(computer.home, 'other'));
  expect((await app.call('app.status', {})).home).toBe(computer.dataFolder);
});

test("the data folder is private, and Chromium's files keep to one folder in it", async ({
  computer,
  app,
}) => {
  await app.window();
  await app.quit();
  const folders = readdirSync(computer.dataFolder, { withFileTypes: true }).filter((entry) =>
    entry.isDirectory(),
  );
  expect(folders.map(({ name }) => name)).toEqual(['window']);
  if (posix) expect(statSync(computer.dataFolder).mode & 0o777).toBe(0o700);
});

test('a closed window leaves no renderer, and returns where it was', async ({ computer, app }) => {
  await app.window();
  const moved = { x: 140, y: 120, width: 900, height: 600 };
  await app.electron.evaluate(
    ({ BrowserWindow }, to) => BrowserWindow.getAllWindows()[0]!.setBounds(to),
    moved,
  );
  await expect.poll(() => bounds(app)).toEqual(moved);
  await app.closeWindow();
  await expect
    .poll(() => app.electron.evaluate(({ app }) => app.getAppMetrics().map(({ type }) => type)))
    .not.toContain('Tab');
  await app.quit();

  const again = await computer.launch();
  await again.window();
  await expect.poll(() => bounds(again)).toEqual(moved);
});

test('a crashed window comes back, and the run it showed goes on', async ({ computer, app }) => {
  test.skip(!posix);
  const { id } = await app.addRoutine({ prompt: 'true' });
  const pids = await computer.startLongRun(id);
  const status = await app.electron.evaluate(async ({ BrowserWindow }) => {
    const contents = BrowserWindow.getAllWindows()[0]!.webContents;
    const reloaded = new Promise((resolve) => contents.once('did-finish-load', () => resolve(true)));
    process.kill(contents.getOSProcessId(), 'SIGKILL');
    await reloaded;
    return contents.executeJavaScript("routines.call('app.status', {})");
  });
  expect(status).toMatchObject({ openRuns: 1 });
  expect(pids.map(isAlive)).toEqual([true, true]);
});

for (const signal of ['SIGTERM', 'SIGINT'] as const) {
  test(`${signal} ends the open run and its processes, and exits cleanly`, async ({ computer, app }) => {
    test.skip(!posix);
    const { id } = await app.addRoutine({ prompt: 'true' });
    await app.quit();
    const plain = computer.launchPlain();
    const pids = await computer.startLongRun(id);
    plain.kill(signal);
    expect(await exitOf(plain)).toBe(0);
    expect(pids.map(isAlive)).toEqual([false, false]);
    await computer.launch({ args: ['--hidden'] });
    expect(await computer.runs(id)).toMatchObject([{ status: 'failed', reason: 'app_stopped' }]);
  });
}

test('an app killed mid-turn leaves one failed run, and no process after the next start', async ({
  computer,
  app,
}) => {
  test.skip(!posix);
  const { id } = await app.addRoutine({ prompt: 'true' });
  const pids = await computer.startLongRun(id);
  app.process.kill('SIGKILL');
  await exitOf(app.process);
  expect(pids.map(isAlive)).toEqual([true, true]);

  await computer.launch({ args: ['--hidden'] });
  await expect.poll(() => computer.runs(id)).toMatchObject([{ status: 'failed', reason: 'app_stopped' }]);
  await expect.poll(() => pids.map(isAlive)).toEqual([false, false]);
});

test('Quit warns while a run is open, and can be called off', async ({ computer, app }) => {
  test.skip(!onLinux);
  const { id } = await app.addRoutine({ prompt: 'true' });
  const pids = await computer.startLongRun(id);
  const quit = () =>
    app.electron.evaluate(({ Menu }) => void Menu.getApplicationMenu()!.getMenuItemById('quit')!.click());

  await quit();
  press(await dialogTitled('Quit Routines'), 'Escape');
  await expect.poll(() => windowTitled('Quit Routines')).toBe('');
  expect(await computer.runs(id)).toMatchObject([{ status: 'running' }]);

  await quit();
  press(await dialogTitled('Quit Routines'), 'Tab', 'space');
  expect(await exitOf(app.process)).toBe(0);
  expect(pids.map(isAlive)).toEqual([false, false]);
});

test.describe('a start that fails shows a dialog, then exits', () => {
  test.skip(!onLinux);

  test('when the data folder is a file', async ({ computer }) => {
    writeFileSync(computer.dataFolder, '');
    const plain = computer.launchPlain();
    press(await dialogTitled('Routines cannot start'), 'Return');
    expect(await exitOf(plain)).toBe(1);
  });

  test('when the daemon owns the data folder', async ({ computer }) => {
    const daemon = spawn(process.execPath, [join(PROJECT, 'out/main/cli.js'), 'daemon'], {
      env: computer.env,
      stdio: 'ignore',
    });
    try {
      await computer.call('app.status', {});
      const plain = computer.launchPlain();
      press(await dialogTitled('Routines cannot start'), 'Return');
      expect(await exitOf(plain)).toBe(1);
      expect(await computer.call('app.status', {})).toMatchObject({ owner: 'daemon', pid: daemon.pid });
    } finally {
      daemon.kill();
      await exitOf(daemon);
    }
  });
});
