import { z } from 'zod';

export const settingsSchema = z.strictObject({
  persist_schedule: z.boolean().describe('Deferred actions survive a restart; default true'),
  startAtLoginOffered: z.boolean().describe('The window has made its one offer to start at login'),
});

export type Settings = z.output<typeof settingsSchema>;

export const DEFAULT_SETTINGS: Settings = { persist_schedule: true, startAtLoginOffered: false };
