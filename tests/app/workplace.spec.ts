import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { scriptedAgent } from '../support/scripted-agent.ts';
import { WebhookServer } from '../support/webhook-server.ts';
import { controlsOf } from './controls.ts';
import { expect, expectAccessible, test } from './harness.ts';
import { makeRepository, writeFiles } from './repository.ts';

test.skip(process.platform === 'win32', 'The scripts are written for sh.');

test('the editor says where a new routine will run, and the core agrees', async ({ computer, app, page }) => {
  const { button, field, radio, goTo, choose } = controlsOf(page);
  makeRepository(join(computer.home, 'shop'), { 'a.txt': 'a' });
  writeFiles(computer.home, { 'notes/a.txt': 'a' });
  await app.call('bots.create', { name: 'Scout', runtime: { ...scriptedAgent(), cwd: '~/shop' } });
  const saved = async () => (await app.call('routines.list', {})).routines[0];
  await goTo('New routine');
  await expect(button('Where In your home folder')).toBeVisible();
  await choose(/Bot$/, 'Scout');
  await field('Name').fill('Tidy');
  await field('Request').fill('Tidy up');
  await field('When').fill('every 200 days');
  await button('Where In its own copy of ~/shop').click();
  await field('Folders').fill('~/notes');
  await expect(radio('In its own copy')).toBeHidden();
  await field('Folders').fill('~/notes\n~/shop');
  await expect(page.getByText(/no git repository to copy at .*notes, so/)).toBeVisible();
  await field('Folders').clear();
  await field('Base').fill('no such');
  await button(/^More options/).click();
  await button(/^Agent/).click();
  await expect(button(/Context$/)).toHaveAccessibleDescription(/fresh because it runs in its own copy/);
  await button('Create routine').click();
  await expect(field('Base')).toHaveAccessibleDescription(/Name a branch/);
  await expectAccessible(page);
  await field('Base').fill('main');
  await button('Create routine').click();
  await expect(page.getByText('In its own copy of ~/shop · Based on main')).toBeVisible();
  expect(await saved()).toMatchObject({ workspace: 'worktree', folders: [], context: 'shared' });

  await button('Edit').click();
  await button(/^Where/).click();
  await page.getByText('In the folder', { exact: true }).click();
  await button('Save').click();
  await expect.poll(saved).toMatchObject({ workspace: 'folder' });
});

test('a new agent has the sandbox, which is widened or turned off in its form', async ({ app, page }) => {
  const { button, field, goTo, choose } = controlsOf(page);
  const runtime = async () => (await app.call('bots.list', {})).bots.at(-1)!.runtime;
  await button('New bot').click();
  await page.getByText('Codex', { exact: true }).click();
  await button(/^Beyond the sandbox/).click();
  await field('Hosts that it may reach').fill('github.com\nnot a host');
  await button('Create bot').click();
  await expect(field('Hosts that it may reach')).toHaveAccessibleDescription(/Write a host as/);
  await expectAccessible(page);
  await field('Hosts that it may reach').fill('github.com');
  await button('Create bot').click();
  await expect(page.getByText(/^Asks first · Sandboxed/)).toBeVisible();
  expect(await runtime()).toMatchObject({ sandbox: { allowHosts: ['github.com'] } });

  await button('Edit').click();
  await page.getByText('Run it in a sandbox').click();
  await expect(page.getByRole('alert')).toContainText('can read your keys');
  await button('Save').click();
  await expect(page.getByText(/^Asks first · No sandbox/)).toBeVisible();
  expect(await runtime()).toMatchObject({ sandbox: false });

  await goTo('Settings');
  await choose(/Most agents at once$/, '6');
  await expect.poll(async () => (await app.call('settings.get', {})).settings.maxAgentsAtOnce).toBe(6);
});

test('where an agent is found, a template asks only for the repository', async ({ computer }) => {
  const { command, args } = scriptedAgent();
  writeFiles(computer.home, { 'bin/codex-acp': `#!/bin/sh\nexec '${command}' '${args[0]}'\n` });
  chmodSync(join(computer.home, 'bin/codex-acp'), 0o755);
  makeRepository(join(computer.home, 'shop'), { 'a.txt': 'a' });
  makeRepository(join(computer.home, 'site'), { 'package.json': '{}', 'package-lock.json': '{}' });
  const app = await computer.launch();
  const page = await app.window();
  const { field, region, row } = controlsOf(page);
  await expect(region('Let Codex work overnight').getByRole('article')).toHaveCount(3);
  await row('Add a missing test').getByRole('button').click();
  await field('Repository').fill('~/nowhere');
  await field('Repository').press('Enter');
  await expect(field('Repository')).toHaveAccessibleDescription(/no git repository at .*nowhere/);
  await field('Repository').fill('~/site');
  await expect(page.getByRole('dialog')).toContainText(/npm ci.*npm test.*registry\.npmjs\.org/);
  await expectAccessible(page);
  await field('Repository').fill('~/shop');
  await field('Repository').press('Enter');
  await expect(region('Run').getByRole('heading', { name: 'Done' })).toBeVisible();
  await expect(region('Check')).toContainText('Check passed');
  expect((await app.call('routines.list', {})).routines).toMatchObject([{ workspace: 'worktree' }]);
  expect((await app.call('bots.list', {})).bots.slice(2)).toMatchObject([
    { name: 'Codex in shop', runtime: { sandbox: { allowHosts: [] } } },
  ]);
});

test('a request and a denial become rules, as edited', async ({ app, page }) => {
  const { button, field, region, goTo } = controlsOf(page);
  const { bot } = await app.call('bots.create', {
    name: 'Scout',
    runtime: { ...scriptedAgent(), sandbox: false },
  });
  const { id } = await app.addRoutine({ botId: bot.id, prompt: '/ask npm test\n/ask git status' });
  const rules = field('Always allow this routine to');
  await goTo('Routines');
  await page.getByRole('article').getByRole('button', { name: /^Test/ }).click();
  await button('Run now').click();
  await button('Always for this routine…').click();
  await expect(rules).toHaveValue(/^run: npm test/);
  await rules.fill('npm');
  await button('Add to its rules').click();
  await expect(rules).toHaveAccessibleDescription(/Write a rule as/);
  await expectAccessible(page);
  await rules.fill('run: npm *');
  await button('Add to its rules').click();
  await expect(page.getByRole('figure', { name: 'What it asks for' })).toContainText('git status');
  await button('Deny').click();

  await expect(rules).toHaveValue(/^run: git status/);
  await rules.fill('run: git status');
  await expectAccessible(page);
  await button('Allow and run again').click();
  await expect(region('Run').getByRole('heading', { name: 'Done' })).toBeVisible();
  expect((await app.call('routines.get', { id })).routine.allow).toEqual(['run: npm *', 'run: git status']);
});

test('a host that the sandbox blocked is allowed with one click, on a run and in the conversation', async ({
  computer,
  app,
  page,
}) => {
  await using first = await WebhookServer.start();
  await using second = await WebhookServer.start();
  const { button, field, region, goTo } = controlsOf(page);
  const post = ({ url }: WebhookServer) =>
    `/sh '${process.execPath}' -e "fetch('${url}', { method: 'POST', body: '{}' }).catch(() => {})"`;
  const [one, two] = [first, second].map(({ url }) => new URL(url).host);
  const { bot } = await app.call('bots.create', {
    name: 'Scout',
    runtime: { ...scriptedAgent(), sandbox: {} },
  });
  writeFiles(computer.home, { 'a/file': '', 'b/file': '' });
  const { id } = await app.addRoutine({ botId: bot.id, prompt: post(first), folders: ['~/a', '~/b'] });
  await app.call('routines.runNow', { id, folder: '~/b' });
  await goTo('Routines');
  await page.getByRole('article').getByRole('button', { name: /^Test/ }).click();
  await expect(button(`Allow and run again: ${one}`)).toBeVisible();
  await expectAccessible(page);
  expect(first.received).toEqual([]);
  await button(`Allow and run again: ${one}`).click();
  await expect.poll(() => first.received).toHaveLength(1);
  await expect.poll(() => computer.runs(id)).toMatchObject(Array(2).fill({ folder: '~/b', status: 'done' }));

  await goTo('Scout');
  await expect(region('Conversation')).toContainText('Allowed now');
  await field('Message').fill(post(second));
  await page.keyboard.press('Enter');
  await button(`Allow and run again: ${two}`).click();
  await expect.poll(() => second.received).toHaveLength(1);
  expect((await app.call('bots.list', {})).bots.at(-1)!.runtime).toMatchObject({
    sandbox: { allowHosts: [one, two] },
  });
});
