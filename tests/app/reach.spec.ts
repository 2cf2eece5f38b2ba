import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { scriptedAgent } from '../support/scripted-agent.ts';
import { controlsOf } from './controls.ts';
import { expect, expectAccessible, test } from './harness.ts';

test('an agent bot made in the window gets a folder of its own and its limit, and a grant names that folder', async ({
  computer,
  app,
  page,
}) => {
  const { button, field } = controlsOf(page);
  const { command, args } = scriptedAgent();
  await button('New bot').click();
  await page.getByText('Another agent', { exact: true }).click();
  await field('Name').fill('Scout');
  await field('Command').fill(command);
  await field('Arguments').fill(`"${args[0]}"`);
  await page.getByText('Run it in a sandbox').click();
  await button(/^Limits/).click();
  await expect(field('Most self-scheduled turns a day')).toHaveValue('50');
  await field('Most self-scheduled turns a day').fill('120');
  await expectAccessible(page);
  await button('Create bot').click();
  await expect(field('Message')).toBeVisible();
  const bot = (await app.call('bots.list', {})).bots.at(-1)!;
  expect(bot).toMatchObject({ maxSelfScheduledPerDay: 120, runtime: { cwd: '~/routines-bots/scout' } });
  const folder = join(computer.home, 'routines-bots', 'scout');
  expect(readdirSync(folder)).toEqual([]);

  const { id } = await app.addRoutine({ botId: bot.id, name: 'Tidy', prompt: '/ask git clean -fdx' });
  await app.call('routines.runNow', { id });
  await button('Always for this routine…').click();
  await button('Only exactly this').click();
  await button('1 always allowed').click();
  await expect(page.getByRole('dialog')).toContainText(`in ${folder}`);
});
