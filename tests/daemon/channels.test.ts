import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import type { Client } from '../../src-main/api/socket/client.ts';
import { ChatServer } from '../support/chat-server.ts';
import { filesHolding } from '../support/files-holding.ts';
import { makeCertificate, startProxy, startWebServer } from '../support/loopback.ts';
import { numberedLines } from '../support/posts.ts';
import { startMailServer, startNtfy } from '../support/real-servers.ts';
import { eventually, test } from './harness.ts';
import { addBot, beginScript, runOf, runScript } from './script-runs.ts';

const REPORT = numberedLines(110);
const FAILURE = 'echo "repository is locked" >&2; exit 3';
const MAIL = { kind: 'email', from: 'routines@example.com', to: 'owner@example.com' };

async function addChannel(client: Client, fields: any): Promise<string> {
  return (await client.call('channels.create', { name: fields.kind, events: [], ...fields })).channel.id;
}

/** Runs the script, and gives its deliveries once that many have been sent. */
async function deliveriesOf(client: Client, script: string, fields: object, count: number) {
  const runId = await beginScript(client, script, fields);
  return eventually(async () => {
    const { deliveries } = await runOf(client, runId);
    expect(deliveries).toMatchObject(Array(count).fill({ status: 'sent' }));
    return deliveries;
  });
}

/** One routine prints the report, and another fails. */
async function reportAndFailTo(client: Client, fields: object) {
  const deliver = [{ channelId: await addChannel(client, fields), on: ['result', 'failed'] }];
  await deliveriesOf(client, `echo "${REPORT}"`, { name: 'Report', deliver }, 1);
  await deliveriesOf(client, FAILURE, { name: 'Backup', deliver }, 1);
}

function expectReportAndFailure(texts: string[]) {
  expect(
    texts
      .slice(0, -1)
      .join('\n')
      .match(/Line .*/g),
  ).toEqual(REPORT.split('\n'));
  expect(texts.at(-1)).toMatch(/Backup.*code 3.*repository is locked/s);
}

test.for(['slack', 'discord', 'telegram'] as const)(
  '%s gets a whole result, and a failure with its cause',
  async (kind, { client }) => {
    await using chat = await ChatServer.start(kind);
    await reportAndFailTo(client, chat.channel);
    expectReportAndFailure(chat.messages.map(({ shown }) => shown));
  },
);

test('the real ntfy gets a whole result, and a failure with its cause', async ({ client, skip }) => {
  await using ntfy = await startNtfy(skip, { isPrivate: true });
  await reportAndFailTo(client, { kind: 'ntfy', url: `${ntfy.origin}/home`, token: ntfy.token });
  expectReportAndFailure((await ntfy.messages('home')).map(({ title, message }) => `${title}\n${message}`));
});

test('a webhook gets a whole result, and a failure with its cause', async ({ client }) => {
  await using server = await startWebServer();
  await reportAndFailTo(client, { kind: 'webhook', url: server.origin });
  const posts = server.requests.map(({ body }) => JSON.parse(body));
  expectReportAndFailure(
    posts.map(({ event, text, output }) => (event === 'result' ? output : `${text}\n${output}`)),
  );
});

test('mail gets both with a password that contains /, which is shown nowhere', async ({
  client,
  sandbox,
  skip,
}) => {
  const password = 'first-half/second-half';
  await using server = await startMailServer(skip, { password });
  await reportAndFailTo(client, {
    ...MAIL,
    smtpUrl: `smtp://me@example.com:${password}@127.0.0.1:${server.port}`,
  });
  expectReportAndFailure((await server.mails(2)).map(({ headers, text }) => `${headers.subject}\n${text}`));
  const id = await addChannel(client, {
    ...MAIL,
    name: 'Wrong',
    smtpUrl: `smtp://me:${password}x@127.0.0.1:${server.port}`,
  });
  const refusal = await client.call('channels.test', { id }).catch((error) => error.message);
  expect(refusal).toContain('Check the user and the password');
  const files = ['state.json', 'routines.log'].map((name) => readFileSync(join(sandbox.home, name), 'utf8'));
  expect(JSON.stringify([refusal, files, await client.call('channels.list', {})])).not.toContain('-half');
});

test('after a 429 to part 2 of 3 it goes on at part 2, and each part arrives once', async ({ client }) => {
  await using chat = await ChatServer.start('discord');
  chat.refusals.set(2, chat.tooManyRequests(1));
  const deliver = [{ channelId: await addChannel(client, chat.channel), on: ['result'] }];
  expect(await deliveriesOf(client, `echo "${REPORT}"`, { deliver }, 1)).toMatchObject([
    { parts: 3, tries: 2 },
  ]);
  expect(chat.requests).toBe(4);
  expect(chat.messages.flatMap(({ code }) => code.trim().split('\n'))).toEqual(REPORT.split('\n'));
});

test('a failed run pings its start, then its failure with the cause', async ({ client }) => {
  await using server = await startWebServer();
  await deliveriesOf(client, FAILURE, { pingUrl: `${server.origin}/check?create=1` }, 2);
  expect(server.requests).toMatchObject([
    { url: '/check/start?create=1' },
    { url: '/check/fail?create=1', body: expect.stringMatching(/code 3.*repository is locked/s) },
  ]);
});

test('posts and mail take the proxy and the authority that the login shell names', async ({
  sandbox,
  skip,
}) => {
  using certificate = makeCertificate(skip);
  await using proxy = await startProxy();
  await using web = await startWebServer(undefined, certificate);
  await using mail = await startMailServer(skip, { certificate, password: 'the-key' });
  writeFileSync(
    join(sandbox.root, '.profile'),
    `export https_proxy=${proxy.origin} SSL_CERT_FILE=${certificate.file}\n`,
  );
  const daemon = await sandbox.startDaemon();
  const client = await sandbox.connect();
  const hosts = [`service.test:${web.port}`, `service.test:${mail.port}`];
  for (const fields of [
    { kind: 'webhook', url: `https://${hosts[0]}` },
    { ...MAIL, smtpUrl: `smtp://me:the-key@${hosts[1]}` },
  ])
    await client.call('channels.test', { id: await addChannel(client, fields) });
  expect(proxy.asked).toEqual(hosts);
  expect(web.requests).toHaveLength(1);
  expect(await mail.mails()).toMatchObject([{ encrypted: true }]);
  expect(await daemon.stop()).toMatchObject({ code: 0 });
});

test('a traced script’s secrets, its own and inherited ones, reach no channel, reply or file', async ({
  sandbox,
}) => {
  await using hook = await startWebServer();
  writeFileSync(join(sandbox.root, '.profile'), 'export DEPLOY_TOKEN=inherited-9f3k2\n');
  await sandbox.startDaemon();
  const client = await sandbox.connect();
  await client.call('secrets.set', { name: 'FETCHED', command: 'printf "fetched-%s\\n" 7d1q5' });
  const botId = await addBot(client, 'Site', { env: { API_KEY: 'the-bots-4h8w6' } });
  const deliver = [
    { channelId: await addChannel(client, { kind: 'webhook', url: hook.origin }), on: ['failed'] },
  ];
  const script =
    'set -x; : "$DEPLOY_TOKEN" "$FETCHED" "$API_KEY" ${#DEPLOY_TOKEN}${#FETCHED}${#API_KEY}; exit 1';
  await deliveriesOf(client, script, { botId, deliver, secrets: ['FETCHED'] }, 1);

  expect(JSON.parse(hook.requests[0].body).output).toContain(': [secret] [secret] [secret] 151314');
  const seen = JSON.stringify([hook.requests, await client.call('bots.list', {})]);
  for (const value of ['inherited-9f3k2', 'fetched-7d1q5', 'the-bots-4h8w6']) {
    expect(seen).not.toContain(value);
    expect((await client.call('search.output', { query: value })).hits).toEqual([]);
    expect(filesHolding(sandbox.home, value)).toEqual(value.startsWith('the-bots') ? ['secrets.json'] : []);
  }
});

test('with no desktop, a reminder is done only if a channel has it', async ({ client }) => {
  await using hook = await startWebServer();
  const botId = (await client.call('bots.list', {})).bots.find(
    ({ runtime }) => runtime.kind === 'reminder',
  )!.id;
  expect(await runScript(client, 'Pay the rent', { botId })).toMatchObject({ status: 'failed' });
  const deliver = [
    { channelId: await addChannel(client, { kind: 'webhook', url: hook.origin }), on: ['result'] },
  ];
  expect(await runScript(client, 'Pay the rent', { botId, deliver })).toMatchObject({ status: 'done' });
  expect(hook.requests.map(({ body }) => JSON.parse(body).output)).toEqual(['Pay the rent']);
});
