import { CRONTAB_MARK } from '../../../src-shared/secrets/looks.ts';
import { quoted } from '../../../src-shared/secrets/quoting.ts';
import { keptAsSecretLine } from '../../routines/left-out-secrets.ts';

const CRON_SHELL = '/bin/sh';
/** What cron's own PATH finds is found first. Systems differ in what else they add, so the login's follows. */
const CRON_PATH = '"/usr/bin:/bin:$PATH"';

/** Cron ends a command at its first `%`, and feeds it the rest with a new line for each further one. `\%` is a `%`. */
export function splitInput(written: string): { command: string; input: string[] } {
  const unescaped = written.replaceAll(/\\.|%/gs, (found) => ({ '%': '\n', '\\%': '%' })[found] ?? found);
  const [command = '', ...input] = unescaped.split('\n');
  if (input.at(-1) === '') input.pop();
  // Spaces at its end mean nothing to a shell, unless one is escaped.
  const trimmed = command.trimEnd();
  return { command: trimmed.endsWith('\\') ? command : trimmed, input };
}

/** A script that does what cron does with a line, whatever the bot's own shell and folder are. */
export function scriptOf(
  written: string,
  variables: ReadonlyMap<string, string>,
  secrets: ReadonlySet<string>,
): string {
  const { command, input } = splitInput(written);
  const shell = variables.get('SHELL') ?? CRON_SHELL;
  // Another shell must start with the variables already set, for the sake of such as BASH_ENV.
  const isDirect = shell === CRON_SHELL && input.length === 0;
  const feed = input.length > 0 ? `printf '%s\\n' ${input.map(quoted).join(' ')} | ` : '';
  const defaults = [
    ...(variables.has('SHELL') ? [] : [`SHELL=${CRON_SHELL}`]),
    ...(variables.has('PATH') ? [] : [`PATH=${CRON_PATH}`]),
  ];
  return [
    `#!${CRON_SHELL}`,
    ...(defaults.length > 0 ? [`export ${defaults.join(' ')}`] : []),
    ...[...variables].map(([name, value]) =>
      secrets.has(name) ? keptAsSecretLine(name) : `export ${name}=${quoted(value)} ${CRONTAB_MARK}`,
    ),
    'cd || exit',
    isDirect ? command : `${feed}"$SHELL" -c ${quoted(command)}`,
  ].join('\n');
}
