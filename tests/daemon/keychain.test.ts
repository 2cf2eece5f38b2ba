import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { copyFixture } from '../core/formats/fixture-folder.ts';
import { filesHolding } from '../support/files-holding.ts';
import { NO_KEYRING, PrivateKeyring } from '../support/private-keyring.ts';
import { WebhookServer } from '../support/webhook-server.ts';
import { test as base, eventually } from './harness.ts';
import { COMMAND } from './sandbox.ts';
import { runScript } from './script-runs.ts';

const VALUE = 'ghp_Zq81xKw0Lm5v';
/** In capitals, since the value itself would be masked. */
const SHOW = 'printenv TOKEN | tr a-z A-Z';
const SHOWN = `${VALUE.toUpperCase()}\n`;

const test = base.extend<{ keyring: PrivateKeyring }>({
  keyring: async ({ skip }, use) => {
    skip(Boolean(NO_KEYRING), NO_KEYRING);
    await using keyring = await PrivateKeyring.start();
    await use(keyring);
  },
  daemon: async ({ sandbox, keyring }, use) => {
    const daemon = await sandbox.startDaemon(keyring.env);
    await use(daemon);
    await daemon.stop();
  },
});

test('a value is in the keychain and in no file, and a run gets it after a restart', async ({
  sandbox,
  keyring,
  daemon,
  client,
}) => {
  await client.call('secrets.set', { name: 'TOKEN', value: VALUE });
  expect(await client.call('secrets.list', {})).toMatchObject({
    secrets: [{ keptIn: 'keychain' }],
    keychain: { is: 'ready', valuesInFile: 0 },
  });
  expect(await keyring.values()).toEqual([VALUE]);
  expect(await daemon.stop()).toMatchObject({ code: 0 });

  await sandbox.startDaemon(keyring.env);
  const run = await runScript(await sandbox.connect(), `${SHOW}; echo "$TOKEN"`, { secrets: ['TOKEN'] });
  expect(run).toMatchObject({ status: 'done', output: expect.stringContaining(`${SHOWN}[secret`) });
  expect(filesHolding(sandbox.root, VALUE)).toEqual([]);
});

test('replacing a value, and deleting it, take the old one out of the keychain', async ({
  keyring,
  client,
}) => {
  const expectValues = (...values) => eventually(async () => expect(await keyring.values()).toEqual(values));
  for (const value of [VALUE, 'the second value']) await client.call('secrets.set', { name: 'TOKEN', value });
  await expectValues('the second value');
  await client.call('secrets.set', { name: 'TOKEN', command: 'echo from a command' });
  await expectValues();
  await client.call('secrets.set', { name: 'TOKEN', value: VALUE });
  await client.call('secrets.delete', { name: 'TOKEN' });
  await expectValues();
});

test('while it is locked, a new value and a run that needs one fail with the fix, and other runs go on', async ({
  sandbox,
  keyring,
  daemon,
  client: first,
}) => {
  const prompted = join(keyring.folder, 'prompted');
  await first.call('secrets.set', { name: 'TOKEN', value: VALUE });
  await daemon.stop();
  await keyring.hangPrompts(prompted);
  await keyring.lock();
  await sandbox.startDaemon(keyring.env);
  const client = await sandbox.connect();

  const fix = 'The keychain is locked. Unlock it';
  expect((await client.call('secrets.list', {})).keychain.is).toBe('locked');
  await expect(client.call('secrets.set', { name: 'OTHER', value: 'never kept' })).rejects.toThrow(fix);
  expect(
    await Promise.all([runScript(client, SHOW, { secrets: ['TOKEN'] }), runScript(client, 'true')]),
  ).toMatchObject([{ status: 'failed', detail: expect.stringContaining(fix) }, { status: 'done' }]);
  expect([existsSync(prompted), filesHolding(sandbox.root, 'never kept')]).toEqual([false, []]);

  await keyring.unlock();
  expect(await runScript(client, SHOW, { secrets: ['TOKEN'] })).toMatchObject({ output: SHOWN });
});

test("a channel's address is kept there too, until the channel is deleted", async ({
  sandbox,
  keyring,
  client,
}) => {
  await using hook = await WebhookServer.start();
  const url = `${hook.url}/${VALUE}`;
  const { channel } = await client.call('channels.create', { name: 'Phone', kind: 'webhook', url });
  await client.call('channels.test', { id: channel.id });
  expect(hook.received).toMatchObject([{ path: `/hook/${VALUE}` }]);
  expect(await keyring.values()).toEqual([expect.stringContaining(url)]);
  expect(filesHolding(sandbox.root, VALUE)).toEqual([]);
  await client.call('channels.delete', { id: channel.id });
  await eventually(async () => expect(await keyring.values()).toEqual([]));
});

test('what an upgrade took out of the state moves to the keychain at the start', async ({
  sandbox,
  keyring,
}) => {
  await using hook = await WebhookServer.start();
  mkdirSync(sandbox.home);
  copyFixture('state-1-history-1', sandbox.home);
  const path = join(sandbox.home, 'state.json');
  const state = JSON.parse(readFileSync(path, 'utf8'));
  const bot = state.bots.find(({ runtime }) => runtime.kind === 'shell');
  bot.runtime = { kind: 'shell', env: { TOKEN: VALUE } };
  // Nothing of the fixture's own may run here.
  Object.assign(state, { bots: [bot], routines: [] });
  Object.assign(state.settings, { webhookUrl: `${hook.url}/${VALUE}`, pausedUntil: 'resumed' });
  writeFileSync(path, JSON.stringify(state));

  await sandbox.startDaemon(keyring.env);
  const client = await sandbox.connect();
  await eventually(async () => expect((await client.call('secrets.list', {})).keychain.valuesInFile).toBe(0));
  expect(await keyring.values()).toEqual(expect.arrayContaining([VALUE, expect.stringContaining(hook.url)]));
  expect(filesHolding(sandbox.home, VALUE).filter((file) => !file.startsWith('format-1/'))).toEqual([]);
  expect(await runScript(client, SHOW, { botId: bot.id })).toMatchObject({ output: SHOWN });
});

test('a copy with no native module says so, and uses the private file', async ({ sandbox, keyring }) => {
  const copy = join(sandbox.root, 'copy');
  cpSync(dirname(COMMAND), copy, { recursive: true });
  await sandbox
    .spawn(process.execPath, [join(copy, 'cli.js'), 'daemon'], keyring.env)
    .prints('Routines is ready');
  const client = await sandbox.connect();
  await client.call('secrets.set', { name: 'TOKEN', value: VALUE });
  expect(await client.call('secrets.list', {})).toMatchObject({
    secrets: [{ keptIn: 'file' }],
    keychain: { is: 'none', detail: expect.stringContaining('@napi-rs/keyring') },
  });
});
