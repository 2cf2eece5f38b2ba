import { expect } from 'vitest';
import type { Client } from '../../src-main/api/socket/client.ts';
import { eventually } from './harness.ts';
import { shellRoutine } from './shell-routine.ts';

export async function addBot(client: Client, name: string, runtime: object): Promise<string> {
  return (await client.call('bots.create', { name, runtime: { kind: 'shell', ...runtime } })).bot.id;
}

/** Makes a routine of the script, and gives the id of its first run. */
export async function beginScript(client: Client, script: string, fields: object = {}): Promise<string> {
  const draft = await shellRoutine(client, 'Job', script);
  const { routine } = await client.call('routines.create', { ...draft, ...fields });
  return (await client.call('routines.runNow', { id: routine.id })).run.id;
}

export async function runOf(client: Client, runId: string): Promise<any> {
  const { run } = await client.call('routines.getRun', { runId });
  const message = run.messageId
    ? (await client.call('messages.get', { id: run.messageId })).message
    : undefined;
  return { ...run, output: message?.output, exitCode: message?.exitCode };
}

export function ended(client: Client, runId: string): Promise<any> {
  return eventually(async () => {
    const run = await runOf(client, runId);
    expect(run.endedAt).toBeDefined();
    return run;
  });
}

export async function runScript(client: Client, script: string, fields?: object): Promise<any> {
  return ended(client, await beginScript(client, script, fields));
}
