import { Refusal } from '../../src-shared/errors.ts';
import type { ParsedParams } from '../../src-shared/protocol.ts';
import type { ImportItem, ImportPlan } from '../../src-shared/transfer.ts';
import { requireActiveBot } from '../bots/bots.ts';
import type { Context } from '../context.ts';
import { createRoutine } from '../routines/routines.ts';
import { settleSchedule } from '../schedule/timetable.ts';
import { describeSchedule } from '../schedule/words.ts';
import type { StoredRoutine } from '../store/state.ts';
import { byId } from '../store/table.ts';
import { atPlace } from './at-place.ts';
import { readCrontab } from './crontab/read-crontab.ts';
import { importBot } from './import-bots.ts';
import type { Incoming, IncomingRoutine } from './incoming.ts';
import { matchesOf } from './matching.ts';
import { looksLikeJson } from './parse-json.ts';
import { readExport } from './read-export.ts';
import { readSource } from './source.ts';

type Source = ParsedParams<'transfer.import'>;

function shellBotId(context: Context, botId: string | undefined): string {
  const bot =
    botId === undefined
      ? context.live.bots
          .all()
          .toSorted(byId)
          .find(({ archived, runtime }) => !archived && runtime.kind === 'shell')
      : requireActiveBot(context, botId, 'botId');
  if (bot?.runtime.kind === 'shell') return bot.id;
  const cause = bot ? `${bot.name} is not one. Choose another.` : 'there is none. Create one first.';
  throw new Refusal('invalid_params', `A crontab needs a shell bot, and ${cause}`, 'botId');
}

function read(context: Context, source: Source): Incoming {
  const { zones } = context;
  const text = readSource(source);
  if (looksLikeJson(text)) return readExport(text);
  const zone = source.timeZone === undefined ? zones.computer() : zones.get(source.timeZone);
  return readCrontab(text, { botId: shellBotId(context, source.botId), timeZone: zone.name, zones });
}

function itemFor(
  { draft, line, command }: IncomingRoutine,
  routine: StoredRoutine,
  status: ImportItem['status'],
  notes: (string | false)[],
): ImportItem {
  return {
    kind: 'routine',
    status,
    name: draft.name,
    line,
    words: describeSchedule(routine.schedule),
    timeZone: routine.timeZone,
    prompt: command ?? draft.prompt,
    note: notes.filter(Boolean).join(' ') || undefined,
  };
}

/** Inside a commit, which a refusal undoes whole. */
export function importSource(context: Context, source: Source): ImportPlan {
  const { live, zones, clock } = context;
  const { bots, routines, ...plan } = read(context, source);
  const arrived = new Map(bots.map((bot) => [bot, atPlace(bot.where, () => importBot(context, bot))]));
  const wanted = routines.map((incoming) =>
    atPlace(incoming.where, () => {
      const { bot, draft } = incoming;
      const zone = zones.get(draft.timeZone);
      const botId = typeof bot === 'string' ? bot : (arrived.get(bot)?.bot.id ?? '');
      const schedule = settleSchedule(draft.schedule, zone, clock.now());
      return { incoming, draft: { ...draft, botId, schedule, timeZone: zone.name, enabled: false } };
    }),
  );
  const matches = matchesOf(
    context,
    wanted.map(({ draft }) => draft),
  );
  const matched = new Set(matches);
  const otherNames = new Set(
    live.routines.all().flatMap((routine) => (routine.archived || matched.has(routine) ? [] : routine.name)),
  );
  const items = wanted.map(({ incoming, draft }, index) => {
    const here = matches[index];
    if (here) {
      return itemFor(incoming, here, 'exists', [
        here.name !== draft.name && `Here it is named “${here.name}”.`,
        here.archived && 'It is in the archive.',
      ]);
    }
    return itemFor(
      incoming,
      atPlace(incoming.where, () => createRoutine(context, draft)),
      'new',
      [
        otherNames.has(draft.name) && 'You have a different routine of this name, which is kept too.',
        ...incoming.notes,
      ],
    );
  });
  return { ...plan, items: [...Array.from(arrived.values(), ({ item }) => item), ...items] };
}

/** Imports and undoes it before anything can look, so that a preview can never differ from the import. */
export function previewImport(context: Context, source: Source): ImportPlan {
  const rollBack = context.journal.savepoint();
  try {
    return importSource(context, source);
  } finally {
    rollBack();
  }
}
