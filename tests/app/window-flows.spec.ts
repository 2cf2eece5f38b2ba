import { createRequire } from 'node:module';
import { readFileSync } from 'node:fs';
import type { Page } from '@playwright/test';
import { expect, test } from './harness.ts';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');
const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });
const field = (page: Page, name: string) => page.getByRole('textbox', { name, exact: true });

async function expectAccessible(page: Page) {
  await page.evaluate(AXE);
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    const faults = await page.evaluate(async () =>
      (await (globalThis as any).axe.run()).violations.map(({ id, nodes }: any) => `${id}: ${nodes[0].html}`),
    );
    expect.soft(faults).toEqual([]);
  }
}

test('the editor follows a phrase of each kind, and refuses 25:00 beside its field', async ({ page }) => {
  await button(page, 'New routine').click();
  await field(page, 'Name').fill('Backup');
  await field(page, 'Script').fill('echo saved');
  for (const [phrase, kind] of [
    ['every 15 min 9-5 on weekdays', 'Interval'],
    ['first Monday of every month', 'Monthly'],
    ['tomorrow at noon', 'Once'],
    ['daily 8am Tokyo time', 'Weekly'],
  ] as const) {
    await field(page, 'When').fill(phrase);
    await expect(page.getByRole('radio', { name: kind })).toBeChecked();
  }
  await expect(page.getByRole('region', { name: 'Preview' })).toContainText('11:00 PM your time');
  await expectAccessible(page);
  await field(page, 'Time').fill('25:00');
  await button(page, 'Create routine').click();
  await expect(field(page, 'Time')).toHaveAccessibleDescription(/Hours go from 0 to 23/);
  await expect(field(page, 'Time')).toHaveValue('25:00');
  await button(page, 'Settings').click();
  await button(page, 'Keep editing').click();
  await field(page, 'Time').fill('7:30pm');
  await button(page, 'Create routine').click();
  await expect(page.getByText('No runs yet')).toBeVisible();
  await expect(page.getByText('Every day at 7:30 PM, Tokyo time')).toBeVisible();
});

test('a run shows its output and can be cancelled; a bot answers; a deferred action is deleted', async ({
  app,
  page,
}) => {
  await app.addRoutine({ prompt: 'echo begun; sleep 600' });
  await button(page, 'Routines').click();
  await button(page, 'Run now').click();
  await expect(page.getByRole('log')).toContainText('begun');
  await button(page, 'Cancel run').click();
  await expect(page.getByRole('heading', { name: 'Cancelled' })).toBeVisible();
  await expectAccessible(page);
  await button(page, 'Routines').click();
  await expect(page.getByRole('article', { name: 'Test' })).toContainText('Cancelled');
  await expectAccessible(page);

  await button(page, 'Shell').click();
  await field(page, 'Message').fill('echo $((6 * 7))');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('log').last()).toContainText('42');
  await expectAccessible(page);

  await app.call('schedule.create', {
    at: `${new Date().getFullYear() + 2}-01-05T09:00`,
    action: 'notifications.send',
    params: { summary: 'Stand up' },
  });
  await page.getByRole('button', { name: /^Deferred actions/ }).click();
  await expect(page.getByRole('article')).toContainText('Stand up');
  await expectAccessible(page);
  await button(page, 'Delete').click();
  await page.getByRole('alertdialog').getByRole('button', { name: 'Delete' }).click();
  await expect(page.getByText('Nothing is pending')).toBeVisible();
});
