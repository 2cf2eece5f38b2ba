import { describe, expect, test } from 'vitest';
import { agentWorld, until } from './support/agent-world.ts';
import { every, MINUTE, SECOND, startWorld } from './support/world.ts';
import { isAlive } from '../support/live-processes.ts';

const SESSION = { id: 'shared', origin: 'here', contextTokens: 10 };
const BROKE = {
  status: 'failed',
  reason: 'error',
  detail: 'The script exited with code 1.',
  exitCode: 1,
} as const;

async function withAgent() {
  const world = await startWorld();
  const botId = await world.addAgent();
  const run = async (fields: object) => {
    const routine = await world.add(every(600), { botId, ...fields });
    return { routine, run: (await world.call('routines.runNow', { id: routine.id })).run };
  };
  const runOf = async ({ id }) => (await world.call('routines.getRun', { runId: id })).run;
  return { world, botId, run, runOf };
}

describe('a fresh run', () => {
  test.each([[{ context: 'fresh' }], [{ model: 'small' }], [{ folders: ['/elsewhere'] }]])(
    'comes of %j, waits for none of the bot’s turns, and sees no other prompt',
    async (fields: any) => {
      const { world, botId, run } = await withAgent();
      await run({ prompt: 'the other’s prompt' });
      world.agent.open[0].agent.keepSession(SESSION);
      await world.reply('the other’s result');
      await world.call('messages.send', { botId, text: 'Busy' });
      await run({ prompt: 'mine', ...fields });
      const [, { agent, config }] = world.agent.open;
      expect([agent.session, agent.recap(), config.model]).toEqual([undefined, '', fields.model]);
      expect(agent.prompt).not.toContain('other');
      expect(config.cwd).toBe(fields.folders?.[0] ?? world.agent.open[0].config.cwd);
    },
  );

  test('gets its own last result, and the shared context is told it once', async () => {
    const { world, botId, run } = await withAgent();
    const say = async (text: string) => {
      await world.call('messages.send', { botId, text });
      const { agent } = world.agent.open[0];
      agent.keepSession(SESSION);
      await world.reply('Hello.');
      return agent;
    };
    await say('Hi');
    const { routine } = await run({ name: 'Prices', context: 'fresh' });
    world.agent.open[0].agent.keepSession({ ...SESSION, id: 'own' });
    await world.reply('Butter is up.');

    expect(await say('Tell me more')).toMatchObject({
      session: SESSION,
      prompt: expect.stringMatching(/Prices.*Butter is up.*Tell me more$/s),
    });
    expect((await say('And?')).prompt).toBe('And?');
    await world.call('routines.runNow', { id: routine.id });
    const { agent } = world.agent.open[0];
    expect([agent.session, agent.startAfresh()]).toEqual([
      undefined,
      expect.stringMatching(/last run.*done.*Butter is up/s),
    ]);
    expect(agent.recap()).not.toContain('Hello');
    const { messages } = await world.call('messages.list', { botId });
    expect(messages.map(({ kind, freshStart }) => [kind, freshStart])).toEqual(
      ['routine', 'owner', 'owner', 'routine', 'owner'].map((kind) => [kind, undefined]),
    );
  });

  test('is replied to in its own context, across a restart', async () => {
    const { world, run, runOf } = await withAgent();
    const { run: first } = await run({ name: 'Prices', folders: ['/shop'] });
    expect((await world.ask('routines.reply', { runId: first.id, text: 'Why?' })).error.code).toBe(
      'conflict',
    );
    world.agent.open[0].agent.keepSession({ ...SESSION, id: 'own' });
    await world.reply('Butter is up.');
    await world.restart();
    const { message } = await world.call('routines.reply', { runId: first.id, text: 'Why?' });
    const { agent, config } = world.agent.open[0];
    expect([agent.session.id, config.cwd, agent.prompt]).toEqual([
      'own',
      '/shop',
      expect.stringMatching(/replies to.*Prices.*Why\?$/s),
    ]);
    expect(agent.recap()).toContain('Butter is up.');
    await world.reply('Cows.');
    expect([message, await runOf(first)]).toMatchObject([
      { kind: 'owner', replyTo: first.id },
      { status: 'done', replyIds: [message.id] },
    ]);
  });
});

describe('maxAgentsAtOnce', () => {
  test('holds over all bots; the others say so, scripts go on, and the owner goes first', async () => {
    const world = await startWorld();
    const bots = [];
    for (let index = 0; index < 14; index++) bots.push(await world.addAgent({}, { name: `Bot ${index}` }));
    const routines = [];
    for (const botId of [...bots, world.shell]) routines.push(await world.add(every(600), { botId }));
    await world.pass(600 * MINUTE);
    expect([world.agent.open.length, world.runtime.open.length]).toEqual([3, 1]);
    expect((await world.routine(routines[3])).openRun).toMatchObject({
      status: 'waiting',
      detail: expect.stringContaining('at most 3'),
    });

    await world.call('messages.send', { botId: await world.addAgent(), text: 'Me first' });
    await world.reply('Done.');
    expect(world.agent.open.map(({ message }) => message.text)).toEqual(['work', 'work', 'Me first']);
    await world.call('settings.update', { maxAgentsAtOnce: 5 });
    let most = 0;
    for (; world.agent.open.length > 0; await world.reply('Done.'))
      most = Math.max(most, world.agent.open.length);
    expect([most, world.agent.turns.length]).toEqual([5, 15]);
  });

  test('counts an agent that rests, which gives way', async () => {
    const { world, runtime, status } = await agentWorld({}, { sandbox: false });
    await world.call('settings.update', { maxAgentsAtOnce: 1 });
    const { pid } = await status();
    expect(isAlive(pid)).toBe(true);
    const botId = await world.addAgent(runtime, { name: 'Bo' });
    const { message } = await world.call('messages.send', { botId, text: '/status' });
    await until(async () =>
      expect((await world.call('messages.get', { id: message.id })).message.status).toBe('done'),
    );
    expect(isAlive(pid)).toBe(false);
  });
});

describe('a check', () => {
  const checkSays = (world, ...verdicts: boolean[]) => {
    world.runtime.answer = ({ write }) => (write('2 tests'), verdicts.shift() ? { status: 'done' } : BROKE);
  };

  test('that fails gives the agent its output and another turn in the same context, and the costs add up', async () => {
    const { world, run, runOf } = await withAgent();
    checkSays(world, false, true);
    const { run: begun } = await run({ check: 'npm test' });
    world.agent.open[0].agent.keepSession(SESSION);
    await world.reply('First go.', { cost: 1 });
    const { agent } = world.agent.open[0];
    expect([agent.session, agent.prompt, agent.reply().output.trim()]).toEqual([
      SESSION,
      expect.stringMatching(/code 1.*npm test.*"2 tests"/s),
      '',
    ]);
    await world.reply('Mended.', { cost: 2 });
    expect(await runOf(begun)).toMatchObject({
      status: 'done',
      attempts: 1,
      usage: { cost: 3 },
      check: { command: 'npm test', passed: true, tries: 2 },
    });
    expect(world.runtime.turns.map(({ workplace }) => workplace.config.kind)).toEqual(['agent', 'agent']);
  });

  test.each([0, 2])(
    'that still fails after %i more turns fails the run, and the owner gets its output',
    async (checkRetries) => {
      const { world, run, runOf } = await withAgent();
      checkSays(world);
      const { run: begun } = await run({ check: 'npm test', checkRetries });
      while (world.agent.open.length > 0) await world.reply('All is well.');
      expect(world.agent.turns).toHaveLength(checkRetries + 1);
      expect(await runOf(begun)).toMatchObject({
        status: 'failed',
        reason: 'check',
        check: { passed: false, exitCode: 1, output: '2 tests' },
      });
      expect(world.shown).toMatchObject([
        { body: expect.stringMatching(/^Its check exited with code 1\..*\n2 tests$/) },
      ]);
    },
  );

  test('follows a script, which gets no second go; a setup that fails stops it before it begins', async () => {
    const world = await startWorld();
    let failing = 'check';
    world.runtime.answer = ({ message, write }) => (
      write(`${message.text} ran`),
      message.text === failing ? BROKE : { status: 'done' }
    );
    const routine = await world.add(every(10), { setup: 'setup', check: 'check' });
    await world.pass(10 * MINUTE);
    failing = 'setup';
    await world.pass(10 * MINUTE);
    expect(world.runtime.turns.map(({ message }) => message.text)).toEqual([
      'setup',
      'work',
      'check',
      'setup',
    ]);
    expect(await world.runs(routine)).toMatchObject([
      { status: 'failed', reason: 'check' },
      { status: 'failed', reason: 'error', detail: 'Its setup exited with code 1.\nsetup ran' },
    ]);
  });

  test('counts towards the time limit, and gives no verdict when it is stopped', async () => {
    const { world, run, runOf } = await withAgent();
    const { run: begun } = await run({ check: 'npm test', timeoutSeconds: 60 });
    await world.reply('Done.');
    await world.pass(61 * SECOND);
    const ended = await runOf(begun);
    expect([ended.reason, ended.check, world.agent.turns.length]).toEqual(['timeout', undefined, 1]);
  });

  test('keeps the real agent’s process between its turns, and a fresh one ends with its run', async () => {
    const { world, startRoutine, ended } = await agentWorld({}, { sandbox: false });
    await startRoutine('/status', { context: 'fresh', check: 'npm test' });
    await until(() => expect(world.runtime.open).toHaveLength(1));
    await world.pass(5 * MINUTE);
    const { messages } = await world.call('messages.list', { botId: world.runtime.open[0].bot.id });
    const { pid } = JSON.parse(messages[0].output);
    expect(isAlive(pid)).toBe(true);
    checkSays(world, true);
    await world.endTurn(BROKE);
    expect([await ended(), isAlive(pid)]).toMatchObject([{ status: 'done', check: { tries: 2 } }, false]);
  });
});
