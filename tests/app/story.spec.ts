import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Routine } from '../../src-shared/routine.ts';
import { controlsOf } from './controls.ts';
import { onLinux } from './desktop.ts';
import { expect, test } from './harness.ts';

test.skip(process.platform === 'win32', 'The scripts are written for sh.');

test('a routine made in the form runs now, and then at 9:00 with the window closed, across a restart', async ({
  computer,
}) => {
  // The real 9:00 must not pass while the test runs.
  const env = { TZ: [8, 9].includes(new Date().getUTCHours()) ? 'Asia/Tokyo' : 'UTC' };
  const app = await computer.launch({ env });
  const page = await app.window();
  const { button, field, goTo } = controlsOf(page);
  await goTo('New routine');
  await field('Name').fill('Morning report');
  await field('Script').fill(
    'echo "Gathering for $ROUTINE_SCHEDULED_FOR"; until [ -e go ]; do sleep 0.05; done; echo Finished',
  );
  await field('When').fill('every weekday at 9:00');
  await button('Create routine').click();
  await expect(page.getByText('No runs yet')).toBeVisible();
  await expect(page.getByText('Every weekday at 9:00 AM')).toBeVisible();

  // Elsewhere the login item is the real user's.
  if (onLinux) {
    await button('Start at login').click();
    await expect.poll(() => app.call('app.getStartAtLogin', {})).toMatchObject({ enabled: true });
  }

  await button('Run now').click();
  const output = page.getByRole('log', { name: 'Output' });
  await expect(output).toContainText('Gathering');
  await expect(output).not.toContainText('Finished');
  writeFileSync(join(computer.home, 'go'), '');
  await expect(output).toContainText('Finished');

  const { id, botId, nextRunAt, nextRunAtLocal } = (await app.call('routines.list', {})).routines[0]!;
  expect(nextRunAtLocal).toContain('T09:00:00');
  await app.closeWindow();

  // Nobody can wait for 9:00, so a second routine shows a firing by the real clock. A time that has passed is refused.
  let soon!: Routine;
  await expect(async () => {
    const schedule = {
      kind: 'once',
      at: `${new Date(Date.now() + 3000).toISOString().slice(0, 19)}Z`,
    } as const;
    const draft = { botId, name: 'Soon', prompt: 'echo ran >> runs', schedule };
    ({ routine: soon } = await computer.call('routines.create', draft));
  }).toPass();
  await expect.poll(() => computer.runs(soon.id)).toMatchObject([{ trigger: 'schedule', status: 'done' }]);
  const fired = await computer.runs(soon.id);
  expect(Date.parse(fired[0]!.startedAt!)).toBeGreaterThanOrEqual(Date.parse(fired[0]!.scheduledFor));
  await app.quit();

  const restarted = await computer.launch({ args: ['--hidden'], env });
  expect((await computer.call('routines.get', { id })).routine.nextRunAt).toBe(nextRunAt);
  await restarted.wakeAt(Date.parse(nextRunAt!) - 1000);
  await expect
    .poll(() => computer.runs(id))
    .toMatchObject([
      { trigger: 'schedule', status: 'done', scheduledFor: nextRunAt },
      { trigger: 'manual', status: 'done' },
    ]);
  expect(await restarted.windowCount()).toBe(0);
  expect(await computer.runs(soon.id)).toEqual(fired);
  expect(readFileSync(join(computer.home, 'runs'), 'utf8')).toBe('ran\n');

  computer.launchPlain();
  const reopened = await restarted.window();
  await controlsOf(reopened).goTo('Routines');
  await controlsOf(reopened)
    .row('Morning report')
    .getByRole('button', { name: /^Morning report/ })
    .click();
  await expect(reopened.getByRole('log', { name: 'Output' })).toContainText(
    `Gathering for ${nextRunAtLocal}`,
  );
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
