import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { scriptedAgent } from '../support/scripted-agent.ts';
import { eventually } from './harness.ts';

export function plant(path: string, text = 'made-up-key\n'): string {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  return path;
}

export const GIT = 'git -c user.name=Ada -c user.email=ada@example.com';

export function sh(cwd: string, line: string): string {
  return execFileSync('sh', ['-c', line], { cwd, encoding: 'utf8', env: { PATH: '/usr/bin:/bin', HOME: cwd } });
}

/** With `notes.txt` in its one commit. */
export function repositoryAt(folder: string): string {
  plant(`${folder}/notes.txt`, 'one\n');
  sh(folder, `git init -q -b main && git add . && ${GIT} commit -qm First`);
  return folder;
}

/** Answers every request with "pong", and notes what was asked for. */
export async function startServer(onFinished: (close: () => void) => void = onTestFinished) {
  const asked: string[] = [];
  const server = createServer(({ url }, response) => response.end(asked.push(url!) && 'pong'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onFinished(() => server.close().closeAllConnections());
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { asked, host, url: `http://${host}` };
}

/** The scripted agent as a bot in the sandbox. */
export async function confinedBot(client, fields: object = {}, name = 'Ada') {
  const given = { ...scriptedAgent(), sandbox: undefined, ...fields };
  const { id: botId, runtime } = (await client.call('bots.create', { name, runtime: given })).bot;
  const send = async (text: string) => (await client.call('messages.send', { botId, text })).message.id;
  const ended = (id: string) =>
    eventually(async () => {
      const { message } = await client.call('messages.get', { id });
      expect(message.endedAt).toBeDefined();
      return message;
    });
  const say = async (text: string) => ended(await send(text));
  return {
    botId,
    send,
    say,
    change: (changes: object) =>
      client.call('bots.update', { id: botId, runtime: { ...given, cwd: runtime.cwd, ...changes } }),
    /** Runs each command in one turn, and gives those that succeeded. */
    async tries(commands: string[]) {
      const message = await say(commands.map((command) => `/sh ${command}`).join('\n'));
      const codes = [...message.output.matchAll(/\[exit (\d+)\]/g)].map(([, code]) => code);
      expect(codes, message.detail).toHaveLength(commands.length);
      return { ...message, worked: commands.filter((_, index) => codes[index] === '0') };
    },
    async run(routine: object) {
      const schedule = { kind: 'once', at: '2099-01-01T09:00' };
      const { id } = (await client.call('routines.create', { botId, name: 'Night', schedule, ...routine })).routine;
      const runId = (await client.call('routines.runNow', { id })).run.id;
      return eventually(async () => {
        const { run } = await client.call('routines.getRun', { runId });
        expect(run.endedAt).toBeDefined();
        return run;
      });
    },
  };
}
