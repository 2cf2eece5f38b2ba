import { isDeepStrictEqual } from 'node:util';
import { BOT_DEFAULTS, botFields } from '../../src-shared/bot.ts';
import { routineDefaults } from '../../src-shared/routine-defaults.ts';
import { IMPORT_LIMITS, tooLargeToImport } from '../../src-shared/transfer.ts';
import { mapInSteps, type Steps } from '../host/steps.ts';
import { counted } from '../host/text.ts';
import { listOf } from '../schedule/english.ts';
import type { StoredBot, StoredRoutine } from '../store/shapes.ts';
import { nameWithoutSecret } from '../routines/default-name.ts';
import { EXPORT_FORMAT, type ExportedBot, type ExportedRoutine, versionFor } from './export-format.ts';
import {
  argumentsWithoutSecrets,
  COMMAND_FIELDS,
  type Passage,
  passageOf,
  variablesWithOneValue,
  withoutSecrets,
} from '../routines/left-out-secrets.ts';
import { isOn, stateOf } from '../routines/routine-state.ts';
import { FIELDS_OF_NO_USE } from '../routines/workplace.ts';
import type { Stored } from '../store/store.ts';
import { sandboxToWrite } from './reach.ts';

export interface Exported {
  text: string;
  /** In plain words. */
  leftOut: string[];
}

function exportBot(bot: StoredBot, leftOut: string[]): ExportedBot {
  const { name, runtime } = bot;
  const defaults: Partial<StoredBot> = BOT_DEFAULTS;
  const chosen = botFields.keyof().options.filter((field) => !isDeepStrictEqual(bot[field], defaults[field]));
  const fields = { ...Object.fromEntries(chosen.map((field) => [field, bot[field]])), name };
  if (runtime.kind === 'reminder') return { ...fields, runtime };
  const { env = {}, ...open } = runtime;
  const variables = Object.keys(env);
  if (variables.length > 0)
    leftOut.push(`The values of ${listOf(variables)}, variables of the bot “${name}”.`);
  if (open.kind === 'agent' && open.args) {
    const args = argumentsWithoutSecrets(open.args);
    if (!isDeepStrictEqual(args, open.args))
      leftOut.push(`What looks like a secret in the arguments of “${name}”.`);
    open.args = args;
  }
  if (open.kind === 'agent') {
    open.sandbox = sandboxToWrite(runtime);
    if (open.sandbox === undefined) delete open.sandbox;
  }
  return { ...fields, runtime: open, ...(variables.length > 0 && { variables }) };
}

/** Each with the field that holds it. */
function passagesOf(routine: StoredRoutine, bot: StoredBot): (Passage & { field: string })[] {
  const commands = COMMAND_FIELDS.flatMap((field) => {
    const command = routine[field];
    return command === null ? [] : { field, ...passageOf(command, 'shell') };
  });
  return [{ field: 'prompt', ...passageOf(routine.prompt, bot.runtime.kind) }, ...commands];
}

/** One that was moved to another kind of bot keeps what that has no use for, which an import would refuse. */
function asItRuns(routine: StoredRoutine, { runtime: { kind } }: StoredBot): StoredRoutine {
  const usual = routineDefaults(kind);
  return { ...routine, ...Object.fromEntries(FIELDS_OF_NO_USE[kind].map((field) => [field, usual[field]])) };
}

/** What an export calls the secrets and channels that are listed. */
interface Names {
  variables: Map<string, string>;
  channels: Map<string, string>;
}

function* exportRoutines(
  routines: StoredRoutine[],
  bot: StoredBot,
  names: Names,
  leftOut: string[],
): Steps<ExportedRoutine[]> {
  const { runtime } = bot;
  const {
    skipNext: _passing,
    deliver: _byName,
    pingUrl: _secret,
    ...defaults
  } = routineDefaults(runtime.kind);
  // A reminder bot has no variables for its gates to take.
  const fromBot =
    runtime.kind === 'reminder'
      ? undefined
      : yield* variablesWithOneValue(
          routines.flatMap((routine) => passagesOf(routine, bot)).filter(({ isScript }) => isScript),
          runtime.env ?? {},
        );
  return yield* mapInSteps(routines, (routine) => {
    const { schedule, timeZone } = routine;
    const name = nameWithoutSecret(routine, runtime.kind);
    const chosen = (Object.keys(defaults) as (keyof typeof defaults)[])
      .filter((option) => !isDeepStrictEqual(routine[option], defaults[option]))
      .map((option) => [option, routine[option]] as const);
    // A listed secret of the same variable may have another value, and would take the place of the script's unseen.
    const provided = [...bot.secrets, ...routine.secrets].map((each) => names.variables.get(each) ?? each);
    const demanded = provided.length > 0 ? fromBot?.difference(new Set(provided)) : fromBot;
    const cleaned = passagesOf(routine, bot).map((passage) => ({
      ...passage,
      ...withoutSecrets(passage, demanded),
    }));
    const { prompt = '', ...commands } = Object.fromEntries(cleaned.map(({ field, text }) => [field, text]));
    const secrets = cleaned.flatMap((passage) => passage.secrets);
    const variables = [...new Set(secrets.flatMap((secret) => secret.name ?? []))];
    if (variables.length > 0)
      leftOut.push(`The values of ${listOf(variables)}, set in the routine “${name}”.`);
    if (name !== routine.name || secrets.some((secret) => !secret.name))
      leftOut.push(`What looks like a secret in the routine “${name}”.`);
    if (routine.pingUrl) leftOut.push(`The ping address of the routine “${name}”.`);
    const deliver = routine.deliver.flatMap(({ channelId, on }) => {
      const channel = names.channels.get(channelId);
      return channel ? { channel, on } : [];
    });
    return {
      name,
      bot: bot.name,
      schedule,
      timeZone,
      prompt,
      ...Object.fromEntries(chosen),
      ...commands,
      ...(deliver.length > 0 && { deliver }),
      ...(routine.pingUrl && { pinged: true }),
    };
  });
}

/** A list of the export as `JSON.stringify` would indent it, but a record at a time. */
function* listText(name: string, records: object[]): Steps<string[]> {
  const texts = yield* mapInSteps(records, (record) =>
    `\n${JSON.stringify(record, undefined, 2)}`.split('\n').join('\n    '),
  );
  const parts = texts.flatMap((text, index) => (index > 0 ? [',', text] : [text]));
  return [`,\n  "${name}": [`, ...parts, texts.length > 0 ? '\n  ]' : ']'];
}

export function* writeExport(stored: Stored): Steps<Exported> {
  // All at one moment, so that every routine has its bot whatever is edited meanwhile.
  const [allBots, allRoutines] = [stored.bots.all(), stored.routines.all()];
  const names: Names = {
    variables: new Map(stored.secrets.all().map(({ name, variable }) => [name, variable])),
    channels: new Map(stored.channels.all().map(({ id, name }) => [id, name])),
  };
  const leftOut: string[] = [];
  const inUse = allBots.filter(({ archived }) => !archived);
  const bots = yield* mapInSteps(inUse, (bot) => exportBot(bot, leftOut));
  const routines: ExportedRoutine[] = [];
  for (const bot of inUse) {
    const own = yield* mapInSteps(
      allRoutines.filter(({ botId, archived }) => botId === bot.id && !archived),
      (routine) => ({ ...asItRuns(routine, bot), enabled: isOn(routine, stateOf(stored, routine)) }),
    );
    routines.push(...(yield* exportRoutines(own, bot, names, leftOut)));
    yield;
  }
  const records = [...bots, ...routines];
  const listed = [...new Set(records.flatMap(({ secrets = [] }) => secrets))];
  if (listed.length > 0) leftOut.push(`The values of ${listOf(listed)}, kept as secrets.`);
  if (names.channels.size > 0)
    leftOut.push(
      `The channels, with their addresses: ${listOf([...names.channels.values()].map((name) => `“${name}”`))}.`,
    );
  const counts = {
    'lasting permission': stored.grants.size,
    'archived bot': allBots.length - bots.length,
    'archived routine': allRoutines.length - routines.length,
    'deferred action': stored.actions.count(),
  };
  for (const [noun, count] of Object.entries(counts)) if (count > 0) leftOut.push(`${counted(count, noun)}.`);

  const renamed = [...names.variables].filter(
    ([name, variable]) => name !== variable && listed.includes(name),
  );
  const header = {
    ...EXPORT_FORMAT,
    version: versionFor(records),
    ...(renamed.length > 0 && { secretVariables: Object.fromEntries(renamed) }),
  };
  const head = JSON.stringify(header, undefined, 2).slice(0, -'\n}'.length);
  const text = [
    head,
    ...(yield* listText('bots', bots)),
    ...(yield* listText('routines', routines)),
    '\n}\n',
  ].join('');
  if (text.length > IMPORT_LIMITS.bytes || Buffer.byteLength(text) > IMPORT_LIMITS.bytes)
    leftOut.push(tooLargeToImport('This export'));
  return { text, leftOut };
}
