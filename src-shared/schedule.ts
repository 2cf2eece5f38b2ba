import { z } from 'zod';
import { wholeNumber } from './fields.ts';
import { LIMITS } from './limits.ts';

export const WEEKDAYS = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'] as const;
export type Weekday = (typeof WEEKDAYS)[number];

const weekday = z.enum(WEEKDAYS);
const days = z.array(weekday).min(1, 'Choose at least one day.');
const time = z.string().regex(/^([01]\d|2[0-3]):[0-5]\d$/);
const times = z.array(time).min(1, 'Add at least one time.').max(LIMITS.timesPerDay);

export const scheduleSchema = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('weekly'), days, times }),
  z.strictObject({
    kind: z.literal('interval'),
    minutes: wholeNumber('The interval in minutes', 1, LIMITS.intervalMinutes),
    window: z.strictObject({ days, from: time, to: time }).optional(),
  }),
  z.strictObject({
    kind: z.literal('monthly'),
    day: z.union([
      wholeNumber('The day', 1, 31),
      z.literal('last'),
      z.strictObject({ nth: z.union([wholeNumber('nth', 1, 5), z.literal('last')]), weekday }),
    ]),
    times,
  }),
  z.strictObject({ kind: z.literal('once'), at: z.string() }),
  z.strictObject({ kind: z.literal('cron'), expression: z.string().max(LIMITS.cronChars) }),
]);

export type Schedule = z.output<typeof scheduleSchema>;
