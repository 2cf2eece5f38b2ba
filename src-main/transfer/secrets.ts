/** Ends each line of a script that sets a variable of the crontab it came from. */
export const CRONTAB_MARK = '# from the crontab';
export const LEFT_OUT_ARGUMENT = 'LEFT_OUT_OF_THE_EXPORT';
const LEFT_OUT = 'was left out of the export';

/** What cron itself reads, and what only says how to run. */
const NO_SECRET =
  /^(?:PATH|SHELL|HOME|TZ|CRON_TZ|LANG|LANGUAGE|LC_\w+|DISPLAY|MAILTO|MAILFROM|RANDOM_DELAY)$/;
const SECRET_NAME =
  /(?:token|secret|password|passwd|passphrase|credentials?|webhook(?:_url)?|apikey|[-_](?:key|pass|pwd))$/i;

const CRONTAB_VARIABLE = new RegExp(`^export (\\w+)=(.*) ${CRONTAB_MARK}$`, 'gm');
/** A whole word that sets a variable to fixed text. One that is computed, as from a file, is no secret itself. */
const FIXED_VARIABLE =
  /(?<![^\s;&|(])([a-z_]\w*)=('[^'\n]+'|"[^"$`\\\n]+"|[^\s;&|()<>'"$`\\]+)(?![^\s;&|)])/gi;
const MISSING_VARIABLE = new RegExp(`\\$\\{(\\w+):\\?${LEFT_OUT}\\}`, 'g');

/** An empty value could turn `rm -r $DIR/*` on the whole disk. This takes the bot's variable, or stops the script. */
function demandFor(name: string): string {
  return `${name}="\${${name}:?${LEFT_OUT}}"`;
}

/** A script without the values of its crontab's variables, or of any variable that is named like a secret. */
export function withoutSecrets(script: string): string {
  return script
    .replaceAll(CRONTAB_VARIABLE, (line, name: string, value: string) =>
      NO_SECRET.test(name) || value === "''" ? line : `export ${demandFor(name)} ${CRONTAB_MARK}`,
    )
    .replaceAll(FIXED_VARIABLE, (word, name: string) => (SECRET_NAME.test(name) ? demandFor(name) : word));
}

export function missingVariables(script: string): string[] {
  return [...new Set(Array.from(script.matchAll(MISSING_VARIABLE), ([, name = '']) => name))];
}

/** Covers `--api-key VALUE`, `--api-key=VALUE` and `API_KEY=VALUE`. */
export function argumentsWithoutSecrets(args: string[]): string[] {
  return args.map((argument, index) => {
    const [name = '', value] = argument.split('=', 2);
    if (value && SECRET_NAME.test(name)) return `${name}=${LEFT_OUT_ARGUMENT}`;
    const before = args[index - 1] ?? '';
    const isValue = /^-[^=]+$/.test(before) && SECRET_NAME.test(before) && !argument.startsWith('--');
    return isValue ? LEFT_OUT_ARGUMENT : argument;
  });
}
