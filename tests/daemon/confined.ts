import { expect } from 'vitest';
import { scriptedAgent } from '../support/scripted-agent.ts';
import { eventually } from './harness.ts';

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
      const { id } = (await client.call('routines.create', { botId, name: 'Night', schedule, ...routine }))
        .routine;
      const runId = (await client.call('routines.runNow', { id })).run.id;
      return eventually(async () => {
        const { run } = await client.call('routines.getRun', { runId });
        expect(run.endedAt).toBeDefined();
        return run;
      });
    },
  };
}
