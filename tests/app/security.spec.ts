import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { PROJECT } from '../../scripts/electron.ts';
import { expect, test as base } from './harness.ts';

/** A web site of the test's own, which notes what it is asked for. */
const test = base.extend<{ site: { url: string; requests: string[] } }>({
  async site({}, use) {
    const requests: string[] = [];
    const server = createServer((request, response) => {
      requests.push(request.url!);
      response.end('A page');
    }).listen(0, '127.0.0.1');
    await once(server, 'listening');
    await use({ url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`, requests });
    server.close().closeAllConnections();
  },
});

test('the page is sandboxed, and is given only call and on', async ({ app, page }) => {
  const preferences = await app.electron.evaluate(({ BrowserWindow }) =>
    (BrowserWindow.getAllWindows()[0]!.webContents as any).getLastWebPreferences(),
  );
  expect(preferences).toMatchObject({
    sandbox: true,
    contextIsolation: true,
    nodeIntegration: false,
    webSecurity: true,
  });
  expect(await page.evaluate('[typeof require, typeof process, Object.keys(routines)]')).toEqual([
    'undefined',
    'undefined',
    ['call', 'on'],
  ]);
});

test('the page runs no inline script and reaches no network', async ({ page, site }) => {
  await expect(page.addScriptTag({ content: 'window.ran = true' })).rejects.toThrow(
    /Content Security Policy/,
  );
  await expect(page.evaluate((url) => fetch(url, { mode: 'no-cors' }), site.url)).rejects.toThrow(
    /Failed to fetch/,
  );
  expect([await page.evaluate('window.ran'), site.requests]).toEqual([undefined, []]);
});

test("the page's scheme serves the window's build and nothing else", async ({ app, page }) => {
  const addresses = [
    page.url(),
    'routines://app/missing.js',
    'routines://app/%2e%2e/main/index.js',
    'routines://other/index.html',
  ];
  const statuses = await app.electron.evaluate(
    ({ net }, all) => Promise.all(all.map(async (address) => (await net.fetch(address)).status)),
    addresses,
  );
  expect(statuses).toEqual([200, 404, 404, 404]);
});

test('the window stays on its page, and only web links go to the browser', async ({ app, page, site }) => {
  await app.electron.evaluate(({ shell }) => {
    const opened: string[] = ((globalThis as any).opened = []);
    shell.openExternal = async (url) => void opened.push(url);
  });
  const opened = () => app.electron.evaluate(() => (globalThis as any).opened);
  const home = page.url();
  await page.evaluate(`open('other-app://run'); open('${site.url}new'); location.href = '${site.url}same'`);
  await expect.poll(opened).toEqual([`${site.url}new`, `${site.url}same`]);
  expect([await page.evaluate('location.href'), await app.windowCount(), site.requests]).toEqual([
    home,
    1,
    [],
  ]);
});

test('permissions are denied', async ({ page }) => {
  expect(await page.evaluate('Notification.requestPermission()')).toBe('denied');
  for (const name of ['geolocation', 'camera', 'clipboard-read']) {
    expect(await page.evaluate(`navigator.permissions.query({ name: '${name}' }).then((p) => p.state)`)).toBe(
      'denied',
    );
  }
});

test('a call is refused from another window, and from another page in our own', async ({
  app,
  page,
  site,
}) => {
  const given = { preload: join(PROJECT, 'out/preload/index.cjs'), ours: page.url(), theirs: site.url };
  const replies = await app.electron.evaluate(async ({ BrowserWindow }, { preload, ours, theirs }) => {
    const own = BrowserWindow.getAllWindows()[0]!;
    const other = new BrowserWindow({ show: false, webPreferences: { preload } });
    await Promise.all([other.loadURL(ours), own.loadURL(theirs)]);
    return Promise.all(
      [other, own].map(({ webContents }) => webContents.executeJavaScript("routines.call('bots.list', {})")),
    );
  }, given);
  expect(replies).toMatchObject([{ error: { code: 'forbidden' } }, { error: { code: 'forbidden' } }]);
});

test('a refusal reaches the page as a value, with its field', async ({ page }) => {
  const reply = await page.evaluate(
    "routines.call('routines.preview', { schedule: { kind: 'interval', minutes: 5 }, timeZone: 'Mars/Base' })",
  );
  expect(reply).toMatchObject({ error: { code: 'invalid_params', field: 'timeZone' } });
});

test("the app under test can find none of this computer's own programs", async ({ computer, app }) => {
  test.skip(process.platform === 'win32');
  const { id } = await app.addRoutine({ prompt: 'echo "$PATH"' });
  const { run } = await app.call('routines.runNow', { id });
  await expect
    .poll(async () => (await app.call('messages.get', { id: run.messageId! })).message.output.trim())
    .toBe(`${computer.home}/bin:${computer.home}/tools`);
});
