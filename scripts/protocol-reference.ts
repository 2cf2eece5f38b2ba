import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { z } from 'zod';
import { botSchema, runtimeSchema } from '../src-shared/bot.ts';
import { deferredActionSchema, firingSchema } from '../src-shared/deferred.ts';
import { envelopeSchema, messageSchema } from '../src-shared/message.ts';
import { noticeSchema, placeSchema } from '../src-shared/notice.ts';
import { METHODS, NOTIFICATIONS } from '../src-shared/protocol.ts';
import { routineSchema } from '../src-shared/routine.ts';
import { runSchema } from '../src-shared/run.ts';
import { scheduleSchema } from '../src-shared/schedule.ts';
import { settingsSchema } from '../src-shared/settings.ts';

export const REFERENCE_PAGE = resolve(import.meta.dirname, '../docs/protocol-reference.md');

type Json = z.core.JSONSchema.JSONSchema;

/** Described once, and linked to from wherever they appear. */
const TYPES: Record<string, z.ZodType> = {
  Routine: routineSchema,
  Schedule: scheduleSchema,
  Run: runSchema,
  Bot: botSchema,
  Runtime: runtimeSchema,
  Message: messageSchema,
  Envelope: envelopeSchema,
  DeferredAction: deferredActionSchema,
  Firing: firingSchema,
  Notice: noticeSchema,
  Place: placeSchema,
  Settings: settingsSchema,
};

const NAMES = new Map(Object.entries(TYPES).map(([name, schema]) => [schema as z.core.$ZodType, name]));

function toJson(schema: z.ZodType): Json {
  return z.toJSONSchema(schema, {
    override({ zodSchema, jsonSchema }) {
      const name = NAMES.get(zodSchema);
      if (name) jsonSchema.title = name;
    },
  });
}

function isSchema(value: unknown): value is Json {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function fieldsOf(json: Json): { name: string; optional: boolean; schema: Json }[] {
  return Object.entries(json.properties ?? {}).flatMap(([name, schema]) =>
    isSchema(schema) ? [{ name, optional: !json.required?.includes(name), schema }] : [],
  );
}

function typeOf(json: Json): string {
  if (json.title) return `[${json.title}](#${json.title.toLowerCase()})`;
  const variants = json.anyOf ?? json.oneOf;
  if (variants) return variants.map(typeOf).join(' or ');
  const values = json.enum ?? (json.const === undefined ? undefined : [json.const]);
  if (values) return values.map((value) => `\`${JSON.stringify(value)}\``).join(', ');
  if (isSchema(json.items)) return `list of ${typeOf(json.items)}`;
  if (json.properties) {
    const fields = fieldsOf(json).map(
      (each) => `\`${each.name}${each.optional ? '?' : ''}\`: ${typeOf(each.schema)}`,
    );
    return `{${fields.join('; ')}}`;
  }
  if (isSchema(json.additionalProperties) && json.additionalProperties.type) {
    return `object of ${typeOf(json.additionalProperties)}`;
  }
  if (json.format === 'date-time') return 'instant';
  if (json.maxLength !== undefined) return `string (up to ${json.maxLength.toLocaleString('en')})`;
  if (json.maximum !== undefined && json.maximum < Number.MAX_SAFE_INTEGER) {
    return `${json.type} (${json.minimum} to ${json.maximum.toLocaleString('en')})`;
  }
  return [json.type ?? 'any'].flat().join(' or ');
}

interface Row {
  field: string;
  type: string;
  notes: string;
}

function rowsOf(json: Json): Row[] {
  return fieldsOf(json).map(({ name, optional, schema }) => ({
    field: `\`${name}${optional ? '?' : ''}\``,
    type: typeOf(schema),
    notes: schema.description ?? '',
  }));
}

function table(heading: string, rows: Row[]): string {
  const lines = rows.map(({ field, type, notes }) =>
    [field, type, notes].map((cell) => cell.replaceAll('|', '\\|')),
  );
  return [[heading, 'Type', 'Notes'], ['---', '---', '---'], ...lines]
    .map((cells) => `| ${cells.join(' | ')} |`)
    .join('\n');
}

function fieldTable(heading: string, schema: z.ZodType, whenEmpty: string): string {
  const rows = rowsOf(toJson(schema));
  return rows.length > 0 ? table(heading, rows) : whenEmpty;
}

/** A union is shown as the fields that all its variants share, and then what each one adds. */
function typeSection(schema: z.ZodType): string[] {
  const json = toJson(schema);
  const variants = (json.anyOf ?? json.oneOf ?? [json]).map(rowsOf);
  const inAll = (row: Row): boolean =>
    variants.every((rows) => rows.some((other) => other.field === row.field && other.type === row.type));
  const shared = (variants[0] ?? []).filter(inAll);
  const own = variants.map((rows) => rows.filter((row) => !inAll(row))).filter((rows) => rows.length > 0);
  return [
    ...(shared.length > 0 ? [table('Field', shared)] : []),
    ...own.flatMap((rows, index) => [
      index > 0 ? 'or:' : shared.length > 0 ? 'And either:' : 'Either:',
      table('Field', rows),
    ]),
  ];
}

export async function protocolReference(): Promise<string> {
  const blocks = [
    '# Protocol reference',
    'Generated from `src-shared/protocol.ts` by `npm run docs:protocol`. [The protocol](protocol.md) explains how to ' +
      'connect. A `?` marks a field that may be left out, an instant is an RFC 3339 string, and a string’s limit is in characters.',
    '## Methods',
    'A **change** is saved before it is answered, and can be the action of a deferred action. A **read** changes nothing.',
    ...Object.entries(METHODS).flatMap(([name, { kind, summary, params, result }]) => [
      `### \`${name}\``,
      `${summary} A ${kind}.`,
      fieldTable('Parameter', params, 'It takes no parameters.'),
      fieldTable('Result', result, 'It answers `{}`.'),
    ]),
    '## Notifications',
    ...Object.entries(NOTIFICATIONS).flatMap(([name, { summary, payload }]) => [
      `### \`${name}\``,
      summary,
      fieldTable('Field', payload, 'It has no fields.'),
    ]),
    '## Types',
    ...Object.entries(TYPES).flatMap(([name, schema]) => [`### ${name}`, ...typeSection(schema)]),
  ];
  return format(blocks.join('\n\n'), { ...(await resolveConfig(REFERENCE_PAGE)), parser: 'markdown' });
}

if (import.meta.main) writeFileSync(REFERENCE_PAGE, await protocolReference());
