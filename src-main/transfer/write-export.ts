import { isDeepStrictEqual } from 'node:util';
import type { RuntimeKind } from '../../src-shared/bot.ts';
import { routineDefaults } from '../../src-shared/routine-defaults.ts';
import { IMPORT_LIMITS, tooLargeToImport } from '../../src-shared/transfer.ts';
import { counted } from '../text/counted.ts';
import type { Context } from '../context.ts';
import { listOf } from '../schedule/english.ts';
import type { StoredBot, StoredRoutine } from '../store/state.ts';
import { byId } from '../store/table.ts';
import { EXPORT_FORMAT, type ExportedBot, type ExportedRoutine } from './export-format.ts';
import { argumentsWithoutSecrets, missingVariables, withoutSecrets } from './secrets.ts';

function exportBot(
  { name, runtime, maxRunsPerDay, maxCostPerDay }: StoredBot,
  leftOut: string[],
): ExportedBot {
  const budget = { maxRunsPerDay: maxRunsPerDay ?? undefined, maxCostPerDay: maxCostPerDay ?? undefined };
  if (runtime.kind === 'reminder') return { name, runtime, ...budget };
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
  return { name, runtime: open, ...budget, ...(variables.length > 0 && { variables }) };
}

/** Only scripts are searched for secrets: a request or a reminder has no variables. */
export function exportedPrompt(prompt: string, kind: RuntimeKind): string {
  return kind === 'shell' ? withoutSecrets(prompt) : prompt;
}

function exportRoutine(routine: StoredRoutine, bot: StoredBot, leftOut: string[]): ExportedRoutine {
  const { name, schedule, timeZone } = routine;
  const { skipNext: _passing, ...defaults } = routineDefaults(bot.runtime.kind);
  const chosen = (Object.keys(defaults) as (keyof typeof defaults)[])
    .filter((option) => !isDeepStrictEqual(routine[option], defaults[option]))
    .map((option) => [option, routine[option]] as const);
  const prompt = exportedPrompt(routine.prompt, bot.runtime.kind);
  const gate = routine.gate === null ? undefined : withoutSecrets(routine.gate);
  const names = missingVariables(`${prompt}\n${gate}`);
  if (names.length > 0) leftOut.push(`The values of ${listOf(names)}, set in the routine “${name}”.`);
  return { name, bot: bot.name, schedule, timeZone, prompt, ...Object.fromEntries(chosen), gate };
}

export function writeExport({ live }: Context): { text: string; leftOut: string[] } {
  const leftOut: string[] = [];
  const inUse = live.bots
    .all()
    .filter(({ archived }) => !archived)
    .sort(byId);
  const bots = inUse.map((bot) => exportBot(bot, leftOut));
  const routines = inUse.flatMap((bot) =>
    live.routines
      .of(bot.id)
      .flatMap((routine) => (routine.archived ? [] : exportRoutine(routine, bot, leftOut))),
  );
  const { webhookUrl, webhookFailureUrl } = live.settings.get();
  if (webhookUrl ?? webhookFailureUrl) leftOut.push('The webhook addresses.');
  const counts = {
    'lasting permission': live.grants.size,
    'archived bot': live.bots.size - bots.length,
    'archived routine': live.routines.size - routines.length,
    'deferred action': live.actions.size,
  };
  for (const [noun, count] of Object.entries(counts)) if (count > 0) leftOut.push(`${counted(count, noun)}.`);
  const text = `${JSON.stringify({ ...EXPORT_FORMAT, bots, routines }, undefined, 2)}\n`;
  if (Buffer.byteLength(text) > IMPORT_LIMITS.bytes) leftOut.push(tooLargeToImport('This export'));
  return { text, leftOut };
}
