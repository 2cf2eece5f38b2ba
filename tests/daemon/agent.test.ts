import { expect } from 'vitest';
import { isAlive, pidsIn } from '../support/live-processes.ts';
import { scriptedAgent } from '../support/scripted-agent.ts';
import { eventually, test } from './harness.ts';

async function replyTo(client, text: string): Promise<string> {
  const runtime = scriptedAgent({ SCRIPTED_STAYS: '1' });
  const { bot } = await client.call('bots.create', { name: 'Ada', runtime });
  const { id } = (await client.call('messages.send', { botId: bot.id, text })).message;
  return eventually(async () => {
    const { message } = await client.call('messages.get', { id });
    expect(message.status).toBe('done');
    return message.output;
  });
}

test.for(['SIGKILL', 'SIGTERM'])(
  'an idle agent that would live on is gone after %s and a restart',
  async (signal, { sandbox, daemon, client }) => {
    const pids = pidsIn(await replyTo(client, '/child'));
    await daemon.stop(signal);
    expect(pids.filter(isAlive)).toHaveLength(signal === 'SIGKILL' ? 2 : 0);
    await sandbox.startDaemon();
    expect(pids.filter(isAlive)).toEqual([]);
  },
);

test('ELECTRON_RUN_AS_NODE and the token are for the agent’s MCP server, and not in its own environment', async ({
  sandbox,
}) => {
  await sandbox.startDaemon({ ELECTRON_RUN_AS_NODE: '1' });
  const { env, mcpServers } = JSON.parse(await replyTo(await sandbox.connect(), '/status'));
  const isSecret = (name: string) => /^(ELECTRON_RUN_AS_NODE|ROUTINES_BOT_TOKEN)$/.test(name);
  expect(Object.keys(env).filter(isSecret)).toEqual([]);
  expect(mcpServers[0].env.filter(({ name }) => isSecret(name))).toHaveLength(2);
});
