import type { LoadSessionResponse, SessionConfigOption } from '@agentclientprotocol/sdk';
import { z } from 'zod';
import type { AgentTest } from '../../../src-shared/agent.ts';
import { type Connection, modeIn } from './connection.ts';
import { AgentFault, nameOf } from './faults.ts';

/** What an agent offers in a session that has just been opened. */
export type Offer = LoadSessionResponse;

/** How agents listed their models before there were config options. Gemini still does. */
const olderOffer = z.object({
  models: z.object({ availableModels: z.array(z.object({ modelId: z.string(), name: z.string() })) }),
});

function modelOption({ configOptions }: Offer): Extract<SessionConfigOption, { type: 'select' }> | undefined {
  return configOptions
    ?.filter((option) => option.type === 'select')
    .find(({ category }) => category === 'model');
}

export function modelsIn(offer: Offer): AgentTest['models'] {
  const choices = modelOption(offer)?.options.flatMap((each) => ('group' in each ? each.options : [each]));
  if (choices) return choices.map(({ value, name }) => ({ id: value, name }));
  const older = olderOffer.safeParse(offer).data?.models.availableModels ?? [];
  return older.map(({ modelId, name }) => ({ id: modelId, name }));
}

/** The agent is the judge of a name, since some take more than they list. */
export async function chooseModel(
  connection: Connection,
  sessionId: string,
  offer: Offer,
  model: string,
): Promise<void> {
  const option = modelOption(offer);
  const answer = await connection.attempt<unknown>((agent) =>
    option
      ? agent.request('session/set_config_option', { sessionId, configId: option.id, value: model })
      : agent.request('session/set_model', { sessionId, modelId: model }),
  );
  if (!(answer instanceof AgentFault)) return;
  const ids = modelsIn(offer).map(({ id }) => id);
  const fix =
    ids.length > 0 ? `Choose one of: ${ids.slice(0, 20).join(', ')}.` : 'Leave the bot’s model empty.';
  throw new AgentFault(`${nameOf(connection.preset)} does not offer the model “${model}”. ${fix}`);
}

/** At every level, because the app can apply a level only to what it is asked about. */
export async function makeItAsk(connection: Connection, sessionId: string): Promise<void> {
  const { preset } = connection;
  if (!preset?.askingMode) return;
  const { id, by } = preset.askingMode;
  const mode = await connection.attempt(async (agent) => {
    if (by === 'mode') return agent.request('session/set_mode', { sessionId, modeId: id }).then(() => id);
    const now = await agent.request('session/set_config_option', { sessionId, configId: 'mode', value: id });
    return modeIn(now.configOptions);
  });
  if (mode !== id) {
    throw new AgentFault(
      `${preset.name} could not be put in the mode in which it asks for permission (“${id}”), so it was sent nothing. Update it with “${preset.install}”.`,
    );
  }
  connection.mode = id;
}
