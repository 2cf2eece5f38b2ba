import { appendFileSync, existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { controlsOf } from '../app/controls.ts';
import { expect, expectAccessible, test } from '../app/harness.ts';
import { startMockModel } from './mock-model.ts';
import { withNamespaces } from './namespaces.ts';
import { nightlyJob } from './nightly-job.ts';
import { claude, codex, runtimeOf } from './real-agents.ts';

test('Claude Code is set up, does a routine with leave, and is talked to about it the next morning', async ({
  computer,
}) => {
  const model = await startMockModel();
  try {
    symlinkSync(claude.command, join(computer.home, 'bin/claude-agent-acp'));
    symlinkSync(process.execPath, join(computer.home, 'bin/node'));
    for (const [name, value] of Object.entries(claude.setUp(computer.home, model.url)))
      appendFileSync(join(computer.home, '.profile'), `export ${name}='${value}'\n`);

    const evening = await computer.launch();
    let page = await evening.window();
    const { button } = controlsOf(page);
    await button('New bot').first().click();
    await page.getByText('Claude Code', { exact: true }).click();
    await button('Test').click();
    await expect(page.getByText('Claude Code started and answered “OK”.')).toBeVisible();
    await button('Create bot').click();
    await expect(controlsOf(page).field('Message')).toBeVisible();

    const botId = (await evening.call('bots.list', {})).bots.find(({ name }) => name === 'Claude Code').id;
    // In a folder of its own it would be asked nothing.
    const folder = join(computer.home, 'papers');
    mkdirSync(folder);
    const { runtime } = (await evening.call('bots.list', {})).bots.find(({ id }) => id === botId);
    await evening.call('bots.update', { id: botId, runtime: { ...runtime, cwd: folder } });
    const { routine } = await evening.call('routines.create', {
      botId,
      name: 'Morning digest',
      prompt: '<<run touch digest && echo Two plums changed>>',
      schedule: { kind: 'interval', minutes: 600 },
    });
    await evening.wakeAt(Date.parse(routine.nextRunAt));
    await expect(page.getByRole('article', { name: 'Needs you' })).toContainText('touch digest');
    expect(existsSync(join(folder, 'digest'))).toBe(false);
    await button('Allow once').click();
    await expect(page.getByText('The tool said: Two plums changed')).toBeVisible();
    await expect
      .poll(() => computer.runs(routine.id))
      .toMatchObject([{ status: 'done', trigger: 'schedule' }]);
    await evening.call('routines.setEnabled', { id: routine.id, enabled: false });
    await evening.quit();

    page = await (await computer.launch()).window();
    const { goTo, field } = controlsOf(page);
    const send = async (text: string) => {
      await field('Message').fill(text);
      await page.keyboard.press('Enter');
    };
    await goTo('Claude Code');
    await send('<<recall plums>>');
    await expect(page.getByText('I remember.')).toBeVisible();
    // Here the agent's copy of `routines mcp` runs on Electron's binary.
    await send(
      '<<call create_deferred_action {"when":"in 40 minutes","kind":"message","text":"Check the deploy"}>>',
    );
    await expect(page.getByText('The tool said: Scheduled:')).toBeVisible();
    expect((await computer.call('schedule.list', {})).events).toMatchObject([{ createdBy: botId }]);
    await expectAccessible(page);
  } finally {
    await model.stop();
  }
});

for (const agent of [claude, codex])
  test(`${agent.name} does a sandboxed nightly job that is accepted in the morning`, async ({
    computer,
    app,
    page,
  }) => {
    await using stack = new AsyncDisposableStack();
    const model = stack.adopt(await startMockModel(), (each) => each.stop());
    const front = stack.adopt(await withNamespaces(model.url), (each) => each.stop());
    const job = await nightlyJob(computer.home, (close) => stack.defer(close));
    const runtime = runtimeOf(agent, join(computer.home, 'agent'), (agent === codex ? front : model).url);
    const { bot } = await app.call('bots.create', { name: 'Ada', runtime });
    const schedule = { kind: 'cron', expression: '0 3 * * *' };
    const { routine } = await app.call('routines.create', { botId: bot.id, schedule, ...job.routine });
    await app.wakeAt(Date.parse(routine.nextRunAt));

    const { button, region } = controlsOf(page);
    await expect(region('To review')).toContainText(/Nightly lint.*Passed its check/, { timeout: 150_000 });
    expect([job.escapes(model.requests), job.owners()]).toEqual([[], job.untouched]);
    await region('To review').getByRole('button').click();
    await expect(region('Diff').locator('.diff-code-insert')).toHaveText('mended');
    for (const { target } of job.blocked) await expect(region('Run')).toContainText(target);
    await button('Accept').click();
    await expect.poll(job.owners).toEqual(job.accepted);
  });
