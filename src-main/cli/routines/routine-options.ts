import type { Command } from 'commander';
import type { RoutineFields } from '../../../src-shared/routine.ts';
import type { Schedule } from '../../../src-shared/schedule.ts';
import type { Client } from '../../api/socket/client.ts';
import { findBot } from '../../api/names.ts';
import { textFrom } from '../text-input.ts';
import { oneOf, parseObject, parseSeconds } from '../typed-values.ts';

export interface RoutineOptions extends Partial<
  Pick<RoutineFields, 'name' | 'overlap' | 'missed' | 'leaveRunning'>
> {
  when?: string;
  bot?: string;
  file?: string;
  tz?: string;
  timeout?: number;
  on?: boolean;
  off?: boolean;
}

/** What `add` and `edit` share. An option that is named after its field needs no line in `fieldsFrom`. */
export function withRoutineOptions(command: Command): Command {
  return command
    .option('-b, --bot <bot>', 'the bot that does it')
    .option('-n, --name <name>', 'what to call it')
    .option('-f, --file <path>', 'read the text from a file, or - for standard input')
    .option('--tz <zone>', 'the time zone, such as Europe/Berlin, unless the phrase names one')
    .option('--overlap <policy>', 'while a run is open: skip the next, or queue one', oneOf('skip', 'queue'))
    .option('--missed <policy>', 'after missed times: run_once or skip', oneOf('run_once', 'skip'))
    .option('--timeout <time>', 'end a run after this long, such as 90s or 2h', parseSeconds)
    .option('--leave-running', 'let what a script started live on after it ends')
    .option('--no-leave-running', 'end what a script started when it ends');
}

/** The fields that were typed; the rest are undefined. A phrase is read in `zone` unless told otherwise. */
export async function fieldsFrom(
  client: Client,
  options: RoutineOptions,
  words: string[],
  zone?: string,
): Promise<Partial<RoutineFields>> {
  const { when, bot, file, tz, timeout, on, off, ...namedAsFields } = options;
  return {
    ...namedAsFields,
    botId: bot === undefined ? undefined : (await findBot(client, bot)).id,
    prompt: await textFrom(words, file),
    timeoutSeconds: timeout,
    enabled: off ? false : on,
    ...(when === undefined ? { timeZone: tz } : await scheduleFrom(client, when, tz ?? zone)),
  };
}

export function isScheduleJson(when: string): boolean {
  return when.trimStart().startsWith('{');
}

async function scheduleFrom(
  client: Client,
  when: string,
  zone: string | undefined,
): Promise<{ schedule: Schedule; timeZone?: string }> {
  // The core checks a structured schedule when it gets it.
  if (isScheduleJson(when)) {
    return { schedule: (await parseObject(when, 'the schedule')) as Schedule, timeZone: zone };
  }
  const { schedule, timeZone } = await client.call('routines.parse', { text: when, timeZone: zone });
  return { schedule, timeZone };
}
