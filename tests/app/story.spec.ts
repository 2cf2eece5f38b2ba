import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onLinux } from './desktop.ts';
import { expect, test } from './harness.ts';

const MINUTE = 60_000;

test.skip(process.platform === 'win32', 'The scripts are written for sh.');

test('a routine made in the form runs now, and then at 9:00 with the window closed, across a restart', async ({
  computer,
  app,
  page,
}) => {
  await page.getByRole('button', { name: 'New routine' }).first().click();
  await page.getByRole('textbox', { name: 'Name' }).fill('Morning report');
  await page
    .getByRole('textbox', { name: 'Script' })
    .fill('echo "Gathering for $ROUTINE_SCHEDULED_FOR"; until [ -e go ]; do sleep 0.05; done; echo Finished');
  await page.getByRole('textbox', { name: 'When' }).fill('every weekday at 9:00');
  await page.getByRole('button', { name: 'Create routine' }).click();
  await expect(page.getByText('Every weekday at 9:00').first()).toBeVisible();

  await page.getByRole('button', { name: 'Run now' }).click();
  const output = page.getByRole('log', { name: 'Output' });
  await expect(output).toContainText('Gathering');
  await expect(output).not.toContainText('Finished');
  writeFileSync(join(computer.home, 'go'), '');
  await expect(output).toContainText('Finished');

  const { id, nextRunAt, nextRunAtLocal } = (await app.call('routines.list', {})).routines[0]!;
  expect(nextRunAtLocal).toContain('T09:00:00');
  await app.closeWindow();
  await app.quit();

  const restarted = await computer.launch({ args: ['--hidden'] });
  expect((await computer.call('routines.get', { id })).routine.nextRunAt).toBe(nextRunAt);
  await restarted.wakeAt(Date.parse(nextRunAt!) - 1000);
  await expect
    .poll(() => computer.runs(id))
    .toMatchObject([
      { trigger: 'schedule', status: 'done', scheduledFor: nextRunAt },
      { trigger: 'manual', status: 'done' },
    ]);
  expect(await restarted.windowCount()).toBe(0);

  computer.launchPlain();
  const reopened = await restarted.window();
  await reopened.getByRole('button', { name: 'Routines', exact: true }).click();
  await reopened.getByText('Morning report').first().click();
  await expect(reopened.getByRole('log', { name: 'Output' })).toContainText(
    `Gathering for ${nextRunAtLocal}`,
  );
});

test('by the real clock, a routine fires once with the window closed, and a restart does not repeat it', async ({
  computer,
  app,
}) => {
  const due = Math.ceil((Date.now() + 15_000) / MINUTE) * MINUTE;
  const schedule = { kind: 'once', at: new Date(due).toISOString().slice(0, 16) } as const;
  const { id } = await app.addRoutine({ prompt: 'echo ran >> runs', schedule, timeZone: 'UTC' });
  await app.closeWindow();
  await expect
    .poll(() => computer.runs(id), { timeout: 3 * MINUTE })
    .toMatchObject([{ trigger: 'schedule', status: 'done' }]);
  const runs = await computer.runs(id);
  expect(Date.parse(runs[0]!.startedAt!)).toBeGreaterThanOrEqual(due);
  await app.quit();

  await computer.launch({ args: ['--hidden'] });
  expect(await computer.runs(id)).toEqual(runs);
  expect(readFileSync(join(computer.home, 'runs'), 'utf8')).toBe('ran\n');
});

test("Vancouver's 9:00 follows the system's zone rules where they are newer than Electron's", async ({
  app,
}) => {
  const version = onLinux
    ? /^# version (\w+)/.exec(readFileSync('/usr/share/zoneinfo/tzdata.zi', 'utf8'))?.[1]
    : '';
  test.skip(!version || version < '2026b', "This system's zone data is from before Vancouver's change.");
  const { times } = await app.call('routines.preview', {
    schedule: { kind: 'cron', expression: '0 9 * * *' },
    timeZone: 'America/Vancouver',
    after: '2026-12-25T00:00:00Z',
    count: 1,
  });
  expect(times.map(Date.parse)).toEqual([Date.parse('2026-12-25T16:00:00Z')]);
});
