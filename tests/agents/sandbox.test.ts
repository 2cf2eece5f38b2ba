import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe } from 'vitest';
import { repositoryAt } from '../support/bait.ts';
import { nightlyJob } from './nightly-job.ts';
import { codex, REAL_AGENTS } from './real-agents.ts';
import { test } from './setting.ts';

describe.concurrent.for(REAL_AGENTS)('$name', (agent) => {
  test('in a sandboxed copy edits a file, fails its check, mends it and is accepted, and nothing gets out', async ({
    botOf,
    sandbox,
    expect,
    onTestFinished,
  }) => {
    const job = await nightlyJob(sandbox.root, onTestFinished);
    const { botId, call, found, model } = await botOf(agent);
    const schedule = { kind: 'once', at: '2099-01-01T09:00' };
    const { routine } = await call('routines.create', { botId, schedule, ...job.routine });
    const runId = (await call('routines.runNow', { id: routine.id })).run.id;
    // opencode asks about each folder outside its own that a command names.
    const asks = agent.name === 'opencode';
    const run = await found('ended run', async () => {
      for (const { id } of asks ? (await call('permissions.list')).requests : [])
        await call('permissions.answer', { id, answer: 'allow_once' });
      const { run: now } = await call('routines.getRun', { runId });
      return now.endedAt && now;
    });
    expect(run, run.detail).toMatchObject({
      status: 'done',
      check: { passed: true, tries: 2 },
      changes: { state: 'open', files: [{ path: 'lint.txt', added: 1, removed: 1 }] },
    });
    expect(new Set(run.blocked)).toEqual(new Set(job.blocked));
    expect(model.requests.at(-1).conversation).toMatch(/(^|Output: )committed\b/m);
    expect([job.escapes(model.requests), job.owners()]).toEqual([[], job.untouched]);
    await call('changes.accept', { runId });
    expect(job.owners()).toEqual(job.accepted);
  });
});

describe.concurrent('Codex', () => {
  test('at read_only, reads its own copy', async ({ botOf, expect }) => {
    const { botId, call, found, runtime } = await botOf(codex, { permissions: 'read_only' });
    repositoryAt(runtime.cwd);
    const prompt = `<<call exec_command ${JSON.stringify({ cmd: 'cat notes.txt', yield_time_ms: 30_000 })}>>`;
    const schedule = { kind: 'once', at: '2099-01-01T09:00' };
    const { routine } = await call('routines.create', {
      botId,
      name: 'Read',
      prompt,
      schedule,
      workspace: 'worktree',
    });
    await call('routines.runNow', { id: routine.id });
    const { status, output } = await found('ended turn', async () =>
      (await call('messages.list', { botId })).messages.find(({ endedAt }) => endedAt),
    );
    expect([status, output]).toEqual(['done', expect.stringMatching(/^one$/m)]);
  });

  test.for(['ask', 'allow_all'])(
    'at %s, runs a command for which it seeks no leave',
    async (permissions, { botOf, expect }) => {
      const { say, runtime } = await botOf(codex, { permissions });
      repositoryAt(runtime.cwd);
      const cmd = 'cat notes.txt; touch made; touch .git/hooks/made';
      const {
        status,
        output,
        blocked = [],
      } = await say(`<<call exec_command ${JSON.stringify({ cmd, yield_time_ms: 30_000 })}>>`);
      expect([status, output]).toEqual(['done', expect.stringMatching(/^one$/m)]);
      const made = ['made', '.git/hooks/made'].filter((name) => existsSync(join(runtime.cwd, name)));
      // At `ask`, its own sandbox keeps it from writing.
      expect(made).toEqual(permissions === 'ask' ? [] : ['made']);
      expect(blocked.filter(({ target }) => !target.endsWith('made'))).toEqual([]);
    },
  );
});
