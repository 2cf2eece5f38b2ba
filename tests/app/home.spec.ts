import type { Page } from '@playwright/test';
import { WEEKDAYS } from '../../src-shared/schedule.ts';
import { type App, expect, expectAccessible, test } from './harness.ts';

const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });
const region = (page: Page, name: string) => page.getByRole('region', { name, exact: true });
const dailyAt = (...times: string[]) => ({ kind: 'weekly' as const, days: [...WEEKDAYS], times });

async function run(app: App, name: string, prompt: string) {
  const { id } = await app.addRoutine({ name, prompt });
  await app.call('routines.runNow', { id });
  await expect.poll(async () => (await app.call('routines.get', { id })).routine.openRun).toBeNull();
}

test.skip(process.platform === 'win32', 'The scripts are written for sh.');

test('on first run, one click on any template ends in a finished run', async ({ app, page }) => {
  await expect(page.getByRole('article')).toHaveCount(4);
  await expectAccessible(page);
  for (const [name, output] of [
    ['Check disk space', /\d+%/],
    ['Find old downloads', /Nothing in Downloads/],
    ['Take a break', undefined],
    ['Plan the week', undefined],
  ] as const) {
    await page.getByRole('article', { name }).getByRole('button').click();
    await expect(region(page, 'Run').getByRole('heading', { name: 'Done' })).toBeVisible();
    if (output) await expect(page.getByRole('log', { name: 'Output' })).toContainText(output);
    await app.call('routines.archive', { id: (await app.call('routines.list', {})).routines[0]!.id });
    await button(page, 'Home').click();
  }
});

test('Home shows failures, unread results and what is next; search finds output as plain text', async ({
  app,
  page,
}) => {
  await run(app, 'Sync', 'echo "no route to host"; exit 3');
  await run(app, '天気予報', 'echo "東京は晴れ <img src=x>"');
  await run(app, 'Report', 'echo "All is well"');
  await run(app, 'Silent', 'true');
  const [away, home] = [region(page, 'While you were away'), button(page, 'Home')];
  await expect(region(page, 'Needs you')).toContainText(/Sync.*Failed\. no route to host/);
  await expect(away).toContainText(/3 done\s*1 failed/);
  await expect(away.getByRole('button', { name: / New / })).toHaveText([/Report.*All is well/, /天気予報/]);
  await expect(region(page, 'Up next')).toContainText('Silent');
  await expect(home).toHaveAccessibleDescription('1 thing needs you, 3 routines with unread results');
  await expectAccessible(page);

  await away.getByRole('button', { name: /^Report/ }).click();
  await expect(page.getByRole('log', { name: 'Output' })).toContainText('All is well');
  await expect(home).toHaveAccessibleDescription(/2 routines with unread/);
  await expect(region(page, 'Runs')).toContainText('New');
  await button(page, 'Back').click();
  await expect(away).not.toContainText('Report');
  await button(page, 'Routines').click();
  await expect(page.getByRole('article').filter({ hasText: 'New' })).toHaveCount(2);
  await home.click();
  await button(page, 'Mark all as read').click();
  await expect(home).toHaveAccessibleDescription('1 thing needs you');

  await page.keyboard.press('ControlOrMeta+f');
  await expect(page.getByRole('searchbox')).toBeFocused();
  await page.keyboard.insertText('晴れ');
  await expect(region(page, '1 routine')).toContainText('天気予報');
  await expect(region(page, 'Past output')).toContainText('東京は晴れ <img src=x>');
  await expect(page.locator('mark')).toHaveText(['晴れ', '晴れ']);
  await expectAccessible(page);
  for (const key of ['ArrowDown', 'ArrowDown', 'Enter']) await page.keyboard.press(key);
  await expect(page.getByRole('log', { name: 'Output' })).toContainText('東京は晴れ');
  await button(page, 'Back').click();
  await page.getByRole('searchbox').fill('"nowhere" OR *');
  await expect(page.getByText('Nothing found')).toBeVisible();
});

test("the calendar keeps the locale's week and clock across a clock change, and opens runs by keyboard", async ({
  computer,
}) => {
  const app = await computer.launch({ env: { TZ: 'America/New_York' } });
  const page = await app.window();
  // The Monday after the clocks went forward, at 9:59.
  const now = Date.parse('2037-03-09T09:59:00-04:00');
  await app.wakeAt(now);
  await page.clock.setFixedTime(now);
  await page.reload();
  await app.addRoutine({ name: 'Morning', prompt: 'echo good morning', schedule: dailyAt('10:30') });
  for (const name of ['A', 'B', 'C', 'D'])
    await app.addRoutine({ name, prompt: 'true', schedule: dailyAt('18:00') });
  const { id } = await app.addRoutine({
    name: 'Ping',
    prompt: 'echo pong',
    schedule: { kind: 'interval', minutes: 60 },
  });
  await app.call('routines.update', { id, skipDates: ['2037-03-11'] });
  await app.call('schedule.create', {
    at: '2037-03-12T08:00',
    action: 'notifications.send',
    params: { summary: 'Stand up' },
  });

  await button(page, 'Calendar').click();
  await expect(page.getByRole('columnheader').first()).toHaveText('Sun 8');
  await expect(page.getByRole('row', { name: /^2 AM/ })).toContainText('Clocks go forward 1 h');
  await expect(page.getByRole('row', { name: /^9 AM/ }).getByTitle('Now')).toBeVisible();
  await expect(button(page, 'Ping ×24: 24 to be skipped')).toBeVisible();
  await expect(button(page, 'Stand up 8:00 AM, Coming')).toBeVisible();
  await app.wakeAt(Date.parse('2037-03-09T10:30:00-04:00'));
  const done = button(page, 'Morning 10:30 AM, Done');
  await expect(done).toBeVisible();
  await expectAccessible(page);

  await button(page, '1 more').first().click();
  await expect(page.getByRole('dialog').getByRole('button', { name: /6:00 PM/ })).toHaveCount(4);
  await expectAccessible(page);
  await page.keyboard.press('Escape');
  await expect(button(page, '1 more').first()).toBeFocused();
  await button(page, 'Morning 10:30 AM, Coming').first().press('ArrowLeft');
  await expect(done).toBeFocused();
  await page.keyboard.press('Enter');
  await expect(page.getByRole('log', { name: 'Output' })).toContainText('good morning');
  await button(page, 'Back').click();
  await button(page, 'Next week').click();
  await expect(page.getByRole('columnheader').first()).toHaveText('Sun 15');
});

test('in a German locale the week begins on Monday, on a 24-hour clock', async ({ computer }) => {
  const page = await (await computer.launch({ env: { LANG: 'de_DE.UTF-8' } })).window();
  await button(page, 'Calendar').click();
  await expect(page.getByRole('columnheader').first()).toContainText('Mon');
  await expect(page.getByRole('rowheader').last()).toHaveText('23:00');
});
