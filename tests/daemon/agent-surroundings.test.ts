import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { scriptedAgent } from '../support/scripted-agent.ts';
import { eventually, test } from './harness.ts';
import { COMMAND } from './sandbox.ts';
import { beginScript, ended, runScript } from './script-runs.ts';

async function addAgent(client, name: string, fields: object = {}): Promise<string> {
  return (await client.call('bots.create', { name, runtime: { ...scriptedAgent(), ...fields } })).bot.id;
}

async function say(client, botId: string, text: string) {
  const { id } = (await client.call('messages.send', { botId, text })).message;
  return eventually(async () => {
    const { message } = await client.call('messages.get', { id });
    expect(message.endedAt).toBeDefined();
    return message;
  });
}

test('a warm agent is kept while the profile stays, and restarted when that changes', async ({
  sandbox,
  client,
}) => {
  const setProxy = (host: string) => writeFileSync(join(sandbox.root, '.profile'), `export NO_PROXY=${host}`);
  const botId = await addAgent(client, 'Ada');
  const status = async () => JSON.parse((await say(client, botId, '/status')).output);
  setProxy('old');
  const { pid } = await status();
  expect(await status()).toMatchObject({ pid, env: { NO_PROXY: 'old' } });
  setProxy('newer');
  const after = await status();
  expect([after.env.NO_PROXY, after.pid === pid]).toEqual(['newer', false]);
});

test('after a failure, an agent and a script get the key that a program now gives the profile', async ({
  sandbox,
  client,
}) => {
  const give = (key: string) => writeFileSync(join(sandbox.root, 'vault'), key);
  writeFileSync(join(sandbox.root, '.profile'), 'export OPENAI_API_KEY=$(head -1 "$HOME/vault")');
  const botId = await addAgent(client, 'Ada', scriptedAgent({ SCRIPTED_NAME: 'codex-acp' }));
  give('old');
  await say(client, botId, '/error 401 No');
  give('newer');
  expect(JSON.parse((await say(client, botId, '/status')).output).env.OPENAI_API_KEY).toBe('newer');
  give('newest');
  const tries = { retries: 1, retryDelaySeconds: 1 };
  expect(await runScript(client, '[ $OPENAI_API_KEY = newest ]', tries)).toMatchObject({
    status: 'done',
    attempts: 2,
  });
});

test.runIf(process.platform === 'linux')(
  "an agent's folder that hangs fails only its own runs",
  async ({ sandbox, skip }) => {
    const cwd = join(sandbox.root, 'dead');
    mkdirSync(cwd);
    // A file system whose server never answers, which only this daemon can see.
    const mount = `exec 9<> /dev/fuse && mount -i -t fuse -o fd=9,rootmode=40000,user_id=0,group_id=0 dead "${cwd}"`;
    skip(
      spawnSync('unshare', ['-m', 'sh', '-c', mount]).status !== 0,
      'It needs the right to mount a FUSE file system',
    );
    const daemon = `exec "${process.execPath}" "${COMMAND}" daemon`;
    await sandbox.spawn('unshare', ['-m', 'sh', '-c', `${mount} && ${daemon}`]).prints('Routines is ready');
    const client = await sandbox.connect();
    // The login shell has then answered, and only the folder is left to wait for.
    await runScript(client, 'true');
    const stuck = [];
    // More than Node has threads for files.
    for (const name of ['A', 'B', 'C', 'D', 'E']) {
      const botId = await addAgent(client, name, { cwd, permissions: 'read_only' });
      stuck.push(await beginScript(client, 'Hello', { botId, timeoutSeconds: 5 }));
    }
    for (const id of stuck)
      expect(await ended(client, id)).toMatchObject({
        status: 'failed',
        detail: expect.stringContaining(cwd),
      });
    expect(await say(client, await addAgent(client, 'Ada'), '/say Fine.')).toMatchObject({ output: 'Fine.' });
  },
);
