import type { Client } from '../../src-main/api/socket/client.ts';
import type { Params } from '../../src-shared/protocol.ts';

/** A routine for the Shell bot that will not come due during a test. */
export async function shellRoutine(
  client: Client,
  name: string,
  prompt = 'true',
): Promise<Params<'routines.create'>> {
  const { bots } = await client.call('bots.list', {});
  const botId = bots.find((bot) => bot.name === 'Shell')!.id;
  return { botId, name, prompt, schedule: { kind: 'interval', minutes: 600 } };
}

export async function addShellRoutine(client: Client, name: string, prompt?: string) {
  return (await client.call('routines.create', await shellRoutine(client, name, prompt))).routine;
}
