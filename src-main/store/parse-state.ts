import { z } from 'zod';
import { instant } from '../../src-shared/fields.ts';
import { DEFAULT_SETTINGS, settingsSchema } from '../../src-shared/settings.ts';
import { RECORDS, STATE_FORMAT, type State } from './state.ts';

/** Compiling a schema takes about as long as reading this many records without it. */
const WORTH_COMPILING = 200;

/** Zod otherwise writes and compiles a parser for each object that it meets, which a single use does not repay. */
const ONCE = { jitless: true };

const rows = z.array(z.unknown());

const outline = z.object({
  format: z.literal(STATE_FORMAT),
  latestClock: instant,
  settings: z.unknown(),
  bots: rows,
  grants: rows,
  routines: rows,
  runs: rows,
  messages: rows,
  actions: rows,
  firings: rows,
  notices: rows,
});

const named = z.object({ name: z.string().max(200) });

export function formatOf(data: unknown): number {
  return z.object({ format: z.number() }).safeParse(data, ONCE).data?.format ?? 0;
}

/** Keeps every record that is whole and names the rest. Gives nothing when the data is no state at all. */
export function parseState(data: unknown): { state: State; spoiled: string[] } | undefined {
  const raw = outline.safeParse(data, ONCE).data;
  if (!raw) return undefined;
  const spoiled: string[] = [];

  function whole<Parsed>(what: string, schema: z.ZodType<Parsed>, values: unknown[]): Parsed[] {
    const parser = values.length > WORTH_COMPILING ? z.compile(schema) : schema;
    return values.flatMap((value) => {
      const parsed = parser.safeParse(value, ONCE);
      if (parsed.success) return [parsed.data];
      const name = named.safeParse(value).data?.name;
      spoiled.push(name === undefined ? `one ${what}` : `the ${what} “${name}”`);
      return [];
    });
  }

  const [settings] = whole('set of settings', settingsSchema.partial(), [raw.settings]);
  const state: State = {
    format: raw.format,
    latestClock: raw.latestClock,
    settings: { ...DEFAULT_SETTINGS, ...settings },
    bots: whole('bot', RECORDS.bots, raw.bots),
    grants: whole('permission', RECORDS.grants, raw.grants),
    routines: whole('routine', RECORDS.routines, raw.routines),
    runs: whole('run', RECORDS.runs, raw.runs),
    messages: whole('message', RECORDS.messages, raw.messages),
    actions: whole('deferred action', RECORDS.actions, raw.actions),
    firings: whole('fired action', RECORDS.firings, raw.firings),
    notices: whole('notice', RECORDS.notices, raw.notices),
  };
  return { state, spoiled };
}
