import { EVENT_CHANNEL } from '../../src-shared/bridge.ts';
import { controlsOf } from './controls.ts';
import { expect, expectAccessible, test } from './harness.ts';
import { addPast } from './past.ts';

const YEAR = new Date().getFullYear() + 2;

test.skip(process.platform === 'win32', 'The scripts are written for sh.');

test('a routine can be run, cancelled, edited, skipped, archived and brought back', async ({ app, page }) => {
  const { button, field, fromMenu, goTo, radio, region, row } = controlsOf(page);
  await goTo('Routines');
  await expect(page.getByText('No routines yet')).toBeVisible();
  const { id } = await app.addRoutine({ prompt: 'echo begun; sleep 600', turnOffAfterFailures: 1 });
  const stored = async () => (await app.call('routines.get', { id })).routine;

  await button('Run now').click();
  await expect(page.getByRole('log')).toContainText('begun');
  await expectAccessible(page);
  await button('Cancel run').click();
  await expect(page.getByRole('heading', { name: 'Cancelled' })).toBeVisible();

  await test.step('the next time can be skipped, and that taken back', async () => {
    await button('Skip the next one').click();
    await expect(page.getByText('Will be skipped')).toBeVisible();
    expect((await stored()).skipNext).toBe(true);
    await button('Don’t skip').click();
    await expect(page.getByText('Will be skipped')).toBeHidden();
  });

  await test.step('an edit leaves alone what was changed elsewhere meanwhile', async () => {
    await button('Edit').click();
    await field('Script').fill('echo broken; exit 3');
    await app.call('routines.update', { id, retries: 1, retryDelaySeconds: 1 });
    await button('Save').click();
    await expect.poll(stored).toMatchObject({ prompt: 'echo broken; exit 3', retries: 1 });
  });

  await test.step('a failure gives its reason, and a routine that turned itself off says so', async () => {
    await button('Run now').click();
    await expect(region('Run')).toContainText(/Failed.*Attempt 2.*code 3/);
    await expect(page.getByText('Turned itself off after 1 failure. Turn it on again')).toBeVisible();
    await app.addRoutine({ name: 'Café', prompt: 'true' });
    await goTo('Routines');
    await expect(row('Test')).toContainText('Turned itself off');
    await expect(row('Test').getByRole('img', { name: 'Last 2 runs: 1 failed, 1 cancelled' })).toBeVisible();
    await expectAccessible(page);
    await radio('Needs you').click();
    await expect(row('Café')).toBeHidden();
    await row('Test').getByRole('switch').press('Space');
    await button('Show all').click();
    await page.getByRole('searchbox', { name: 'Filter by name' }).fill('CAFE');
    await expect(row(/Test|Café/)).toHaveText([/Café/]);
    await page.getByRole('searchbox', { name: 'Filter by name' }).clear();
  });

  await test.step('archiving can be undone at once, or from the archive', async () => {
    await fromMenu('Test', 'Archive');
    await expect(row('Test')).toBeHidden();
    await button('Undo').click();
    await fromMenu('Test', 'Archive');
    await expect(row('Test')).toBeHidden();
    await goTo('Archive');
    await expectAccessible(page);
    await row('Test').getByRole('button', { name: 'Restore' }).click();
    await expect(page.getByText('The archive is empty')).toBeVisible();
    expect(await stored()).toMatchObject({ archived: false, enabled: true });
  });

  await test.step('a deferred action can be read in full and deleted, and what fired says how it ended', async () => {
    const { botId } = await stored();
    await app.call('schedule.create', {
      at: `${YEAR}-01-05T09:00`,
      action: 'notifications.send',
      params: { summary: 'Stand up', body: 'And stretch' },
    });
    await app.call('schedule.create', {
      at: new Date().toISOString(),
      action: 'messages.send',
      params: { botId, text: 'exit 4' },
    });
    await goTo('Deferred actions');
    await button(/Stand up/).click();
    await expect(row(/Stand up/)).toContainText('And stretch');
    await expectAccessible(page);
    await row(/Stand up/)
      .getByRole('button', { name: 'Delete' })
      .click();
    await page.getByRole('alertdialog').getByRole('button', { name: 'Delete' }).click();
    await expect(page.getByText('Nothing is pending')).toBeVisible();
    await radio('Fired').click();
    await expect(row(/exit 4/)).toContainText(/code 4.*Failed/);
    await expectAccessible(page);
  });
});

test("a watcher's thousands of quiet runs fold away, and what lies behind them can be reached", async ({
  computer,
  app,
  page,
}) => {
  const { button, goTo, region } = controlsOf(page);
  const runtime = { kind: 'agent', command: `${computer.home}/never-started` } as const;
  const { bot } = await app.call('bots.create', { name: 'Scout', runtime });
  const watcher = await app.addRoutine({ botId: bot.id, prompt: 'What changed?', gate: 'exit 1' });
  const gated = (length: number) => Array.from({ length }, () => ({ status: 'skipped', reason: 'gate' }));
  const usage = { inputTokens: 1200, outputTokens: 34, cost: 0.25, currency: 'USD' };
  addPast(computer.dataFolder, watcher, 1, [
    { quiet: true, output: 'NOTHING_TO_REPORT' },
    { output: 'Version **2.4** is out. <b>raw</b>', usage, denied: ['git push'] },
    ...gated(7000),
    { status: 'failed', reason: 'timeout', usage },
  ]);
  await goTo('Routines');
  await button('Run now').click();

  await expect(button(/^2 quiet runs/)).toBeVisible();
  await expect(page.getByLabel('Figures')).toContainText(/66% 2 of 3.*\$0\.50/);
  await button(/^Done/).click();
  await expect(region('Run').getByRole('strong').filter({ hasText: '2.4' })).toBeVisible();
  await expect(region('Run')).toContainText(/1,234 tokens · \$0\.25.*git push.*<b>raw<\/b>/);
  await expectAccessible(page);

  await button('Show older runs').click();
  await expect(button(/^Failed.*Ran past its time limit/)).toBeVisible();
  await button(/^7,000 quiet runs/).click();
  await page.keyboard.press('ArrowDown');
  await expect(region('Run')).toContainText('Its gate found nothing to do');
  expect(await region('Runs').getByRole('button').count()).toBeLessThan(60);
});

test('long lists and long output open where the reader is led, or left them', async ({
  computer,
  app,
  page,
}) => {
  const { button, goTo, region } = controlsOf(page);
  const routine = await app.addRoutine({ name: 'Zulu', prompt: 'build' });
  const { id, botId, schedule } = routine;
  for (let index = 0; index < 40; index++)
    await app.call('routines.create', { botId, schedule, name: `Job ${index}`, prompt: 'true' });
  const log = Array.from({ length: 3000 }, (_, index) => `line ${index}\n`).join('') + 'needle';
  const others = (length: number) => Array.from({ length }, () => ({ output: 'hay' }));
  addPast(computer.dataFolder, routine, 60, [...others(80), { output: log }, ...others(40)]);

  await goTo('Routines');
  await region('Routines').evaluate((list) => list.scrollTo(0, 1000));
  const row = page.getByRole('article', { name: 'Job 20' });
  await expect(row).toBeInViewport();
  const place = await row.boundingBox();
  await row.getByRole('button', { name: /^Job 20/ }).click();
  await button('Back').click();
  await expect(row).toBeVisible();
  await expect.poll(() => row.boundingBox()).toEqual(place);

  const runId = (await app.call('routines.runs', { id, limit: 100 })).runs[80]!.id;
  await app.electron.evaluate(
    ({ BrowserWindow }, [channel, to]) =>
      BrowserWindow.getAllWindows()[0]!.webContents.send(channel, [['window.navigate', { place: to }]]),
    [EVENT_CHANNEL, { view: 'routine', routineId: id, runId }] as const,
  );
  const chosen = region('Runs').locator('[aria-current]');
  await expect(chosen).toBeVisible();
  await expect(chosen).toBeInViewport();
  const output = page.getByRole('log', { name: 'Output' });
  await expect(output.getByText('needle')).toBeInViewport();
  await output.selectText();
  expect(await page.evaluate('String(getSelection())')).toBe(log);
  await output.evaluate((box) => box.scrollTo(0, 0));
  await expect(output.getByText('line 0')).toBeInViewport();
});
