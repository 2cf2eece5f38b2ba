import { z } from 'zod';
import { id, instant, localInstant, name, prompt, timeZone, wholeNumber } from './fields.ts';
import { LIMITS } from './limits.ts';
import { runSchema } from './run.ts';
import { scheduleSchema } from './schedule.ts';

/** What the owner chooses about a routine. */
export const routineFields = z.strictObject({
  botId: id,
  name,
  prompt: prompt.describe('The script, reminder or request that the bot is sent'),
  schedule: scheduleSchema,
  timeZone,
  overlap: z
    .enum(['skip', 'queue'])
    .describe('While a run is open: skip the next time (default), or queue one'),
  missed: z.enum(['run_once', 'skip']).describe('After missed times: run the latest (default), or none'),
  timeoutSeconds: wholeNumber('The time limit in seconds', 1, LIMITS.timeoutSeconds).describe(
    'Default 3600; time asleep is not counted',
  ),
  leaveRunning: z.boolean().describe('Let what a script started live on after it ends; default false'),
  enabled: z.boolean(),
});

/** A new routine: these four are needed, and the rest have defaults. */
export const routineDraft = routineFields
  .partial()
  .extend(routineFields.pick({ botId: true, name: true, prompt: true, schedule: true }).shape);

export const routineSchema = z.object({
  id,
  ...routineFields.shape,
  archived: z.boolean(),
  createdAt: instant,
  createdBy: id.optional().describe('The bot that made it; absent when the owner did'),
  words: z.string().describe('The schedule in plain words'),
  nextRunAt: instant.nullable(),
  nextRunAtLocal: localInstant.nullable().describe("`nextRunAt` with the offset of the routine's zone"),
  lastRun: runSchema.nullable().describe('Its newest run, open or ended'),
  openRun: runSchema.nullable().describe('The run that is waiting or running now'),
});

export type RoutineFields = z.output<typeof routineFields>;
export type RoutineDraft = z.output<typeof routineDraft>;
export type Routine = z.output<typeof routineSchema>;
