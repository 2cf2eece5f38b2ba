import type { Bot } from '../../../src-shared/bot.ts';
import type { Client } from '../../api/socket/client.ts';
import type { SecretOptions } from '../secrets/secret-options.ts';
import type { RuntimeOptions } from './runtime-options.ts';

/** A bot as it is printed. Its secret variables have become secrets, but an agent's arguments can still hold one. */
export async function withoutSecrets(bot: Bot): Promise<Bot> {
  const { runtime } = bot;
  if (runtime.kind !== 'agent' || !runtime.args?.length) return bot;
  const { argumentsWithoutSecrets, LEFT_OUT } = await import('../../routines/left-out-secrets.ts');
  // The mark of one that an export left out is still to be seen.
  const args = argumentsWithoutSecrets(runtime.args).map((argument, index) =>
    argument === runtime.args?.[index] ? argument : argument.replaceAll(LEFT_OUT, '…'),
  );
  return { ...bot, runtime: { ...runtime, args } };
}

/** `--unset` undoes `--env`, also where the variable has become a secret. */
export async function unsetSecrets(
  client: Client,
  options: RuntimeOptions & SecretOptions,
  { secrets: listed, runtime }: Bot,
): Promise<RuntimeOptions & SecretOptions> {
  const { unset, dropSecret = [] } = options;
  if (!unset || runtime.kind === 'reminder') return options;
  const { secrets } = await client.call('secrets.list', {});
  const variableOf = (name: string): string => secrets.find((each) => each.name === name)?.variable ?? name;
  const dropped = listed.filter((name) => unset.includes(variableOf(name)));
  const wasSecret = new Set(dropped.map(variableOf));
  return {
    ...options,
    unset: unset.filter((variable) => !wasSecret.has(variable) || Object.hasOwn(runtime.env ?? {}, variable)),
    dropSecret: [...dropSecret, ...dropped],
  };
}
