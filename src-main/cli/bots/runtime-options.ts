import { resolve } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import type { RuntimeConfig, RuntimeKind } from '../../../src-shared/bot.ts';
import { Refusal } from '../../../src-shared/errors.ts';
import { oneOf } from '../typed-values.ts';

export interface RuntimeOptions {
  kind?: RuntimeKind;
  cwd?: string;
  env?: Record<string, string>;
  unset?: string[];
}

export function withRuntimeOptions(command: Command): Command {
  return command
    .option('-k, --kind <kind>', 'shell or reminder', oneOf<RuntimeKind>('shell', 'reminder'))
    .option('--cwd <folder>', 'the working folder', asFolder)
    .option('-e, --env <NAME=value>', 'set a variable; may be repeated', withVariable);
}

/** `current` with what was typed laid over it. */
export function runtimeFrom(options: RuntimeOptions, current: RuntimeConfig): RuntimeConfig {
  const { kind = current.kind, cwd, env, unset = [] } = options;
  if (kind === 'reminder') {
    if (cwd === undefined && env === undefined && unset.length === 0) return { kind };
    throw new Refusal('invalid_params', 'A reminder bot runs nothing, so it has no folder or variables.');
  }
  const kept: Exclude<RuntimeConfig, { kind: 'reminder' }> =
    current.kind === kind ? current : { kind: 'shell' };
  const variables = { ...kept.env, ...env };
  for (const name of unset) {
    if (!Object.hasOwn(variables, name)) throw new Refusal('invalid_params', `The bot does not set ${name}.`);
    delete variables[name];
  }
  return { ...kept, cwd: cwd ?? kept.cwd, env: Object.keys(variables).length > 0 ? variables : undefined };
}

/** The scheduler has a working folder of its own, so a relative path is settled here. */
function asFolder(typed: string): string {
  return typed.startsWith('~') ? typed : resolve(typed);
}

function withVariable(typed: string, earlier: Record<string, string> | undefined): Record<string, string> {
  const equals = typed.indexOf('=');
  if (equals < 1) throw new InvalidArgumentError('Write it as NAME=value.');
  return { ...earlier, [typed.slice(0, equals)]: typed.slice(equals + 1) };
}
