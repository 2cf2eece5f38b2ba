import { Readable, Writable } from 'node:stream';
import * as acp from '@agentclientprotocol/sdk';
import { SILENCE_MS } from '../src-main/runtimes/agent/exchange.ts';
import type { Sandbox } from '../tests/daemon/sandbox.ts';
import { byTurns, quantile, report, type Row, timedRow, withDaemon } from './measure.ts';
import { scriptedAgent } from '../tests/support/scripted-agent.ts';

const ROUNDS = 30;
/** Every turn ends with a wait for late text. */
const ADDED_MS = SILENCE_MS + 50;

type Ask = (text: string) => Promise<unknown>;

/** From the request on the socket to the news that its turn has ended, and so is on disk. */
async function throughTheApp(sandbox: Sandbox): Promise<Ask> {
  const client = await sandbox.connect();
  // It must stay the same process throughout.
  const runtime = { ...scriptedAgent(), maxContextTokens: 10_000_000 };
  const { bot } = await client.call('bots.create', { name: 'Scripted', runtime });
  let turn = Promise.withResolvers<void>();
  await client.subscribe(['message.changed']);
  client.listen((news) => {
    if (news.type !== 'message.changed' || !('endedAt' in news.message)) return;
    if (news.message.status === 'done') turn.resolve();
    else turn.reject(new Error(news.message.detail));
  });
  return (text) => {
    turn = Promise.withResolvers();
    return Promise.all([client.call('messages.send', { botId: bot.id, text }), turn.promise]);
  };
}

async function directly(sandbox: Sandbox): Promise<Ask> {
  const { command, args } = scriptedAgent();
  const { stdin, stdout } = sandbox.spawn(command, args).child;
  const bytes = Readable.toWeb(stdout.map((text: string) => Buffer.from(text))) as ReadableStream<Uint8Array>;
  const { agent } = acp
    .client({ name: 'bench' })
    .onNotification('session/update', () => {})
    .connect(acp.ndJsonStream(Writable.toWeb(stdin), bytes));
  await agent.request('initialize', { protocolVersion: acp.PROTOCOL_VERSION });
  const { sessionId } = await agent.request('session/new', { cwd: sandbox.root, mcpServers: [] });
  return (text) => agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] });
}

export function agentRows(): Promise<Row[]> {
  return withDaemon(async (sandbox) => {
    const [ours, direct] = [await throughTheApp(sandbox), await directly(sandbox)];
    await Promise.all([ours('Warm up'), direct('Warm up')]);
    const rows: Row[] = [];
    for (const chunks of [1, 500]) {
      const text = `/chunks ${chunks}`;
      const samples = await byTurns(
        ROUNDS,
        () => ours(text),
        () => direct(text),
      );
      const name = `A turn on a warm agent, in ${chunks === 1 ? 'one chunk' : `${chunks} chunks`}`;
      const target = { ms: quantile(samples.baseline, 0.5) + ADDED_MS };
      const row = timedRow({ name, baselineName: 'the same agent on the SDK alone', ...samples, target });
      rows.push({ ...row, target: `${ADDED_MS} ms more` });
    }
    return rows;
  });
}

if (import.meta.main) report(await agentRows());
