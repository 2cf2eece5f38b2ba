import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { vi } from 'vitest';
import { test as base } from '../daemon/harness.ts';
import { startMockModel } from './mock-model.ts';
import { withNamespaces } from './namespaces.ts';
import { type RealAgent, runtimeOf } from './real-agents.ts';

const until = (check) => vi.waitFor(check, { timeout: 150_000, interval: 50 });

async function setUp(sandbox, model, agent: RealAgent, config: object) {
  const home = join(sandbox.root, 'agent');
  const runtime = { ...runtimeOf(agent, home, model.url), ...config };
  let daemon = await sandbox.startDaemon();
  let client = await sandbox.connect();
  const call = (method: string, params: object = {}) => client.call(method, params);
  const botId = (await call('bots.create', { name: 'Ada', runtime })).bot.id;
  const found = (what: string, find) =>
    until(async () => (await find()) ?? Promise.reject(new Error(`There is no ${what} yet.`)));
  const messages = async () => (await call('messages.list', { botId })).messages;
  const ended = (id: string) =>
    found('ended turn', async () => (await messages()).find((each) => each.id === id && each.endedAt));
  const send = async (text: string) => (await call('messages.send', { botId, text })).message.id;
  return {
    model,
    runtime,
    home,
    botId,
    call,
    found,
    send,
    ended,
    say: async (text: string) => ended(await send(text)),
    /** The turn in which a routine or a deferred action was answered. */
    answerTo: (kind: string) =>
      found(kind, async () => (await messages()).find((each) => each.kind === kind && each.endedAt)),
    request: () => found('request', async () => (await call('permissions.list')).requests[0]),
    async restart(signal: NodeJS.Signals) {
      await daemon.stop(signal);
      daemon = await sandbox.startDaemon();
      client = await sandbox.connect();
    },
    /** Everything that has the agent's home, as `ps` sees it. */
    processes: () =>
      execFileSync('ps', ['axeww', '-o', 'pid=,ppid=,command='], { encoding: 'utf8', maxBuffer: 2 ** 26 })
        .split('\n')
        .filter((line) => line.includes(` HOME=${home}`))
        .map((line) => line.trim().split(/\s+/))
        .map(([pid, parent, ...words]) => ({
          pid: Number(pid),
          isRoot: Number(parent) === daemon.child.pid,
          command: words.slice(0, 2).join(' '),
        })),
  };
}

/** `botOf` gives a real daemon with one bot, which is a real agent talking to a mock model. */
export const test = base.extend<{ botOf: (agent: RealAgent, config?: object) => ReturnType<typeof setUp> }>({
  botOf: async ({ sandbox }, use) => {
    const model = await startMockModel();
    const front = await withNamespaces(model.url);
    const modelFor = ({ name }: RealAgent) => (name === 'Codex' ? { ...model, url: front.url } : model);
    await use((agent, config = {}) => setUp(sandbox, modelFor(agent), agent, config));
    front.stop();
    await model.stop();
  },
});
