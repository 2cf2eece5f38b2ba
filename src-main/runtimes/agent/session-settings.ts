import { type Offer, offerIn } from './answers.ts';
import type { Connection } from './connection.ts';
import { AgentFault, nameOf } from './faults.ts';

/** The agent is the judge of a name, since some take more than they list. */
export async function chooseModel(
  connection: Connection,
  sessionId: string,
  offer: Offer,
  model: string,
): Promise<void> {
  const configId = offer.modelOption;
  const answer = await connection.attempt<unknown>((agent) =>
    configId
      ? agent.request('session/set_config_option', { sessionId, configId, value: model })
      : agent.request('session/set_model', { sessionId, modelId: model }),
  );
  if (!(answer instanceof AgentFault)) return;
  const ids = offer.models.map(({ id }) => id);
  const fix =
    ids.length > 0 ? `Choose one of: ${ids.slice(0, 20).join(', ')}.` : 'Leave the bot’s model empty.';
  throw new AgentFault(`${nameOf(connection.preset)} does not offer the model “${model}”. ${fix}`);
}

/** At every level, because the app can apply a level only to what it is asked about. */
export async function makeItAsk(connection: Connection, sessionId: string): Promise<void> {
  const { preset } = connection;
  if (!preset?.askingMode) return;
  const { by } = preset.askingMode;
  const id = connection.process.how.mode ?? preset.askingMode.id;
  const mode = await connection.attempt(async (agent) => {
    if (by === 'mode') return agent.request('session/set_mode', { sessionId, modeId: id }).then(() => id);
    const now = await agent.request('session/set_config_option', { sessionId, configId: 'mode', value: id });
    return offerIn(now).mode;
  });
  if (mode !== id) {
    throw new AgentFault(
      `${preset.name} could not be put in the mode in which it asks for permission (“${id}”), so it was sent nothing. Update it with “${preset.install}”.`,
    );
  }
  connection.mode = id;
}
