/** What the owner decided, as state.json holds it. shapes.ts has the rules for changing it. */
import { z } from 'zod';
import { scheduleSchema } from '../../src-shared/schedule.ts';

const { string, boolean, int, number } = z;
/** RFC 3339, in UTC or with a zone's offset. */
export const time = z.iso.datetime({ offset: true });
const budget = { maxRunsPerDay: int().nullable(), maxCostPerDay: number().nullable() };
const surroundings = { cwd: string().optional(), env: z.record(string(), string()).optional() };
export const toolKind = z.enum([
  'read',
  'edit',
  'delete',
  'move',
  'search',
  'execute',
  'think',
  'fetch',
  'switch_mode',
  'other',
]);

export const settingsShape = z.object({
  persist_schedule: boolean(),
  startAtLoginOffered: boolean(),
  historyDays: int().positive().nullable(),
  historyMegabytes: int().positive(),
  keepAwake: boolean(),
  webhookUrl: z.url().nullable(),
  webhookFailureUrl: z.url().nullable(),
  /** It stays after its time, since the clock writes nothing here. */
  pausedUntil: z.union([time, z.literal('resumed')]).nullable(),
});

export const botShape = z.object({
  id: string(),
  name: string(),
  runtime: z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('shell'), ...surroundings }),
    z.object({ kind: z.literal('reminder') }),
    z.object({
      kind: z.literal('agent'),
      command: string(),
      args: z.array(string()).optional(),
      ...surroundings,
      permissions: z.enum(['ask', 'read_only', 'allow_all']).optional(),
      permissionSeconds: int().optional(),
      model: string().optional(),
      maxContextTokens: int().optional(),
    }),
  ]),
  ...budget,
  maxSelfScheduledPerDay: int().nullable(),
  paused: boolean(),
  archived: boolean(),
  /** Which bot of an export it was made from. */
  importedAs: string().optional(),
  createdAt: time,
});

export const routineShape = z.object({
  id: string(),
  botId: string(),
  name: string(),
  prompt: string(),
  schedule: scheduleSchema,
  timeZone: string(),
  /** As somebody set it. A routine that stopped by itself is still `true` here; see `stopped`. */
  enabled: boolean(),
  turnedOffBy: z.enum(['owner', 'bot']).optional(),
  overlap: z.enum(['skip', 'queue']),
  missed: z.enum(['run_once', 'skip']),
  timeoutSeconds: int().positive(),
  leaveRunning: boolean(),
  startDate: z.iso.date().nullable(),
  endDate: z.iso.date().nullable(),
  skipDates: z.array(string()),
  maxLateMinutes: int().nullable(),
  gate: string().nullable(),
  gateTimeoutSeconds: int().positive(),
  ...budget,
  retries: int(),
  retryDelaySeconds: int().positive(),
  notify: z.enum(['failures', 'results', 'never']),
  turnOffAfterFailures: int().nullable(),
  warnAfterMinutes: int().nullable(),
  archived: boolean(),
  /** Restoring the bot brings back these routines, and not those that were archived by themselves. */
  archivedWithBot: boolean().optional(),
  createdAt: time,
  createdBy: string().optional(),
});

export const grantShape = z.object({
  id: string(),
  botId: string(),
  routineId: string(),
  title: string(),
  kind: toolKind,
  tool: string(),
  input: string(),
  program: z.array(string()).optional(),
  folder: string().optional(),
  createdAt: time,
});

export type StoredSettings = z.output<typeof settingsShape>;
export type StoredBot = z.output<typeof botShape>;
export type StoredRoutine = z.output<typeof routineShape>;
export type StoredGrant = z.output<typeof grantShape>;
