import { z } from 'zod';
import { id, text, timeZone, wholeNumber } from './fields.ts';
import { LIMITS } from './limits.ts';
import { change, read } from './method.ts';

const source = {
  text: z.string().optional().describe('A crontab, or the JSON that `transfer.export` gives'),
  path: text('path', LIMITS.pathChars)
    .optional()
    .describe('In place of `text`: the absolute path of such a file'),
  botId: id.optional().describe('For a crontab: the shell bot that runs its lines; default the first'),
  timeZone: timeZone
    .optional()
    .describe("For a crontab: the zone until a CRON_TZ line; default the computer's"),
};

export const importPlanSchema = z.object({
  format: z.enum(['crontab', 'routines']),
  items: z.array(
    z.object({
      kind: z.enum(['bot', 'routine']),
      status: z.enum(['new', 'exists']).describe('What exists already is left as it is'),
      name: z.string(),
      line: z.int().optional(),
      words: z.string().optional(),
      timeZone: z.string().optional(),
      prompt: z.string().optional(),
      note: z
        .string()
        .optional()
        .describe('What the owner should know about it, such as variables to fill in again'),
    }),
  ),
  problems: z
    .array(z.object({ line: z.int(), text: z.string(), reason: z.string() }))
    .describe('Lines that cannot be taken'),
});

export type ImportPlan = z.output<typeof importPlanSchema>;

export const TRANSFER_METHODS = {
  'transfer.crontab': read('Gives what `crontab -l` prints.', {}, { text: z.string() }),
  'transfer.preview': read('Says what an import would do.', source, importPlanSchema.shape),
  'transfer.import': change(
    'Imports a crontab or an export. New routines start off.',
    source,
    importPlanSchema.shape,
  ),
  'transfer.export': read(
    'Exports bots and routines as JSON with no secrets, or the coming times as iCalendar.',
    {
      format: z.enum(['json', 'ics']).optional().describe('Default `json`'),
      days: wholeNumber('The number of days', 1, 366).optional().describe('For `ics`; default 30'),
    },
    { text: z.string(), fileName: z.string(), leftOut: z.array(z.string()).describe('In plain words') },
  ),
};
