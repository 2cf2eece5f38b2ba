import { controlsOf } from './controls.ts';
import { expect, expectAccessible, test } from './harness.ts';

const KEY = 'first-private-line\nsecond-private-line\n';

test('a missing secret is set in Settings, reaches its script line for line, and is masked', async ({
  app,
  page,
}) => {
  const { button, field, region, row, goTo } = controlsOf(page);
  const prompt =
    'printf %s "$DEPLOY_KEY"; echo "lines: $(printf %s "$DEPLOY_KEY" | { read a && read b && echo 2; })"';
  await app.addRoutine({ name: 'Deploy', prompt, secrets: ['DEPLOY_KEY'] });
  await app.electron.evaluate(({ BrowserWindow }) =>
    BrowserWindow.getAllWindows()[0]!.webContents.send('routines:event', [
      ['window.navigate', { place: { view: 'settings', page: 'secrets' } }],
    ]),
  );
  await expect(page.getByText('There is no keychain')).toBeVisible();
  await expect(row('DEPLOY_KEY')).toContainText('Not set, so runs of “Deploy” fail');
  await expectAccessible(page);
  await button('Set it').click();
  await field('Value').fill(KEY);
  await expect(field('Value')).toHaveCSS('-webkit-text-security', 'disc');
  await expectAccessible(page);
  expect(await page.evaluate('JSON.stringify(localStorage)')).not.toContain('private-line');
  await page.keyboard.press('Enter');
  await expect(row('DEPLOY_KEY')).toContainText(/In the private file.*Used by “Deploy”/);

  await goTo('Routines');
  await page.getByRole('main').getByText('Deploy', { exact: true }).click();
  await button('Run now').click();
  await expect(region('Run')).toContainText('lines: 2');
  expect(await page.content()).not.toContain('private-line');

  await goTo('Settings');
  await button('Delete DEPLOY_KEY').click();
  await expect(page.getByRole('alertdialog')).toContainText('“Deploy”');
  await button('Delete secret').click();
  await expect(button('Set it')).toBeVisible();
});

test("a bot's form makes a secret of a variable that looks like one, and adds one by command", async ({
  app,
  page,
}) => {
  const { button, field, radio, goTo } = controlsOf(page);
  await goTo('Shell');
  await button('Edit').click();
  await button(/^Environment variables/).click();
  await button('Add variable').click();
  await field('Variable 1').fill('GH_TOKEN');
  await field('Value 1').fill('a-private-token');
  await button(/^Secrets/).click();
  await button('Add a secret').click();
  const name = page.getByRole('dialog').getByRole('textbox', { name: 'Name' });
  await name.fill('my vault');
  await radio('A command that prints it').click();
  await field('Command').fill('echo from-the-vault');
  await button('Save secret').click();
  await expect(name).toHaveAccessibleDescription(/letters, digits and _/);
  await name.fill('VAULT');
  await button('Save secret').click();
  await expect(button('Remove VAULT')).toBeVisible();
  await expectAccessible(page);
  await button('Save').click();
  await button('Edit').click();
  await expect(button(/^Secrets/)).toContainText('GH_TOKEN');
  const { bots } = await app.call('bots.list', {});
  expect(bots[0]!.secrets.toSorted()).toEqual(['GH_TOKEN', 'VAULT']);
  expect(JSON.stringify(bots)).not.toContain('a-private-token');
});
