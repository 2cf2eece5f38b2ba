import { z } from 'zod';
import { instant } from './fields.ts';

export const statusSchema = z.object({
  version: z.string(),
  owner: z.enum(['app', 'daemon']).describe('Which program runs the scheduler'),
  pid: z.int(),
  home: z.string().describe('The data folder'),
  now: instant,
  startedAt: instant,
  timeZone: z.string().describe("The computer's zone"),
  zoneData: z.object({ source: z.enum(['system', 'runtime']), version: z.string() }),
  routines: z.int().describe('How many are turned on'),
  openRuns: z.int(),
  deferredActions: z.int(),
  nextRunAt: instant.nullable(),
  historyBytes: z.int().describe('What the history takes up, which `historyMegabytes` limits'),
  storageFault: z.string().nullable().describe('Why nothing can be saved just now'),
});

export type Status = z.output<typeof statusSchema>;
