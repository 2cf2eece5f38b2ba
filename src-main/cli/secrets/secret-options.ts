import type { Command } from 'commander';
import { Refusal } from '../../../src-shared/errors.ts';
import type { Client } from '../../api/socket/client.ts';
import { type Additions, addListOptions, listAfter } from '../list-options.ts';
import { printRemark } from '../terminal/print.ts';

export interface SecretOptions {
  secret?: Additions;
  dropSecret?: string[];
}

export function withSecretOptions(command: Command): Command {
  return addListOptions(command, '--secret <NAME>', 'give it this secret as a variable', 'NAME');
}

/** What was typed may be the value, so it is not repeated. */
export function secretName(typed: string, fix: string): string {
  const name = typed.trim();
  if (/^[a-z_]\w*$/i.test(name)) return name;
  throw new Refusal('invalid_params', `A secret is named as a variable is, such as GH_TOKEN. ${fix}`);
}

/** `current` with what was typed laid over it. Undefined when nothing was. */
export async function secretsFrom(
  client: Client,
  { secret, dropSecret = [] }: SecretOptions,
  current: string[] = [],
): Promise<string[] | undefined> {
  if (secret === undefined && dropSecret.length === 0) return undefined;
  const [kept, typed] = listAfter(secret, current);
  const nameOf = (each: string): string =>
    secretName(each, 'Give its name here, and its value to: routines secrets set NAME');
  const [added, dropped] = [typed.map(nameOf), dropSecret.map(nameOf)];
  for (const name of dropped) {
    if (!current.includes(name))
      throw new Refusal(
        'invalid_params',
        `It does not list ${name}. It lists: ${current.join(', ') || 'none'}.`,
      );
  }
  const { secrets } = await client.call('secrets.list', {});
  for (const name of added) {
    if (!secrets.some((each) => each.name === name))
      printRemark(
        `There is no secret ${name} yet, and a run fails without it. Set it: routines secrets set ${name}`,
      );
  }
  return [...kept.filter((name) => !dropped.includes(name)), ...added];
}
