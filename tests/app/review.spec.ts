import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { scriptedAgent } from '../support/scripted-agent.ts';
import { controlsOf } from './controls.ts';
import { type App, expect, expectAccessible, test } from './harness.ts';
import { git, makeRepository, writeFiles } from './repository.ts';

test.skip(process.platform === 'win32', 'The scripts are written for sh.');

const FILES = { 'a.ts': 'const a = 1;\n', 'old name.txt': 'one\ntwo\nthree\n', '.gitignore': 'out/\n' };

async function runInCopy(app: App, folder: string, prompt: string, more: object = {}) {
  const { id } = await app.addRoutine({
    name: 'Tidy',
    prompt,
    folders: [folder],
    workspace: 'worktree',
    ...more,
  });
  return (await app.call('routines.runNow', { id })).run;
}

test('changes wait on Home, are read as a diff, survive a discard and a clash, and are accepted', async ({
  computer,
  app,
  page,
}) => {
  const { button, region, goTo } = controlsOf(page);
  const complaints: string[] = [];
  page.on('console', (line) => line.type() === 'error' && complaints.push(line.text()));
  const folder = makeRepository(join(computer.home, 'shop'), FILES);
  const script = `echo 'const a = "<img src=x>\u202E";' > a.ts; mv 'old name.txt' é.txt; printf '\\0\\1' > logo.png
    mkdir out; echo report > out/report.html`;
  await runInCopy(app, folder, script, { check: 'echo all good' });
  await expect(region('To review')).toContainText(/Tidy.*\+1 −1.*3 files changed in shop · Passed its check/);
  await expect(button('Home')).toHaveAccessibleDescription(/1 run to review/);
  await expectAccessible(page);

  await region('To review').getByRole('button').click();
  await expect(page.getByRole('list', { name: 'Files' })).toContainText(
    /a\.ts.*logo\.png\s*Binary.*old name\.txt → é\.txt/,
  );
  await expect(region('Changes')).toContainText(/git ignores.*out\//);
  await expect(region('Diff').locator('.diff-code-insert')).toHaveText('const a = "<img src=x>U+202E";');
  await expect(region('Diff').locator('.token.keyword').first()).toHaveText('const');
  await button(/^Check passed/).click();
  await expect(region('Check')).toContainText(/echo all good.*all good/);
  await expectAccessible(page);

  await button('Discard').click();
  await expect(button('Home')).not.toHaveAccessibleDescription(/to review/);
  await button('Undo').click();
  await button('Discard').click();
  await button('Restore').click();

  writeFiles(folder, { 'a.ts': 'const a = 2;\n' });
  await button('Accept').click();
  await expect(region('Run').getByRole('alert')).toContainText(/Not accepted.*a\.ts/s);
  expect(existsSync(join(folder, 'logo.png'))).toBe(false);
  git(folder, 'checkout', 'a.ts');
  await button('Accept').click();
  await expect(region('Run')).toContainText('The changes are in your folder');
  await expect(region('Run').getByRole('status')).toBeFocused();
  await expect(region('Run').getByRole('alert')).toBeHidden();
  expect(readFileSync(join(folder, 'a.ts'), 'utf8')).toContain('<img src=x>');
  await goTo('Home');
  await expect(region('Needs you')).toBeVisible();
  await expect(region('To review')).toBeHidden();
  expect(complaints).toEqual([]);
});

test('of 10,000 changed lines only those in sight are drawn, and work that failed its check is kept as a branch', async ({
  computer,
  app,
  page,
}) => {
  const { button, region } = controlsOf(page);
  const folder = makeRepository(join(computer.home, 'shop'), FILES);
  const script = `seq 10000 | sed 's/.*/export const n& = &;/' > many.ts; echo 'the end' > z.txt`;
  await runInCopy(app, folder, script, { check: 'echo too many; exit 4' });
  await region('To review')
    .getByRole('button', { name: /Failed its check/ })
    .click();
  await expect(region('Check')).toContainText(/Check failed.*Exit code 4.*too many/);
  await button('Fill the page').click();
  await expect(region('Runs')).toBeHidden();
  await button(/^z\.txt/).click();
  await expect(region('Diff').getByText('the end')).toBeInViewport();
  await expect(region('Diff').getByRole('row').filter({ hasText: 'n10000 =' })).toContainText(/^10000/);
  expect(await region('Diff').getByRole('row').count()).toBeLessThan(200);
  await button('Accept as a branch').click();
  const branch = await region('Run').getByRole('status').locator('code').innerText();
  expect(git(folder, 'show', `${branch}:z.txt`)).toBe('the end\n');
  expect(git(folder, 'status', '--porcelain')).toBe('');
});

test('a reply is shown with its answer, and the diff follows it', async ({ computer, app, page }) => {
  const { button, field, region, goTo } = controlsOf(page);
  const folder = makeRepository(join(computer.home, 'shop'), FILES);
  const { bot } = await app.call('bots.create', {
    name: 'Scout',
    runtime: { ...scriptedAgent(), sandbox: false },
  });
  const { id } = await runInCopy(app, folder, '/say Begun.', {
    botId: bot.id,
    setup: 'true',
    check: 'echo 2 > a.ts',
  });
  await region('To review').getByRole('button').click();
  await expect(region('Diff').locator('.diff-code-insert')).toHaveText('2');

  const release = join(computer.home, 'release');
  await button('Reply').click();
  await field('Your reply').fill(`/say Changed.\n/wait ${release}`);
  await expectAccessible(page);
  await page.keyboard.press('Enter');
  await expect(region('Replies')).toContainText(/You.*Changed\..*Running/s);
  await expect(button('Accept')).toBeDisabled();
  writeFiles((await app.call('routines.getRun', { runId: id })).run.changes!.copy!, { 'b.ts': 'later\n' });
  writeFiles(computer.home, { release: '' });
  await expect(region('Replies')).toContainText('Done');
  await button(/^b\.ts/).click();
  await expect(region('Diff')).toContainText('later');
  await expect(button('Accept')).toBeEnabled();
  await goTo('Scout');
  await expect(region('Conversation').getByRole('article').last()).toContainText(
    `to a run of Tidyin ${folder}`,
  );
});
