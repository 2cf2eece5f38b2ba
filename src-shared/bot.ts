import { z } from 'zod';
import { id, instant, name, text } from './fields.ts';
import { LIMITS } from './limits.ts';

const cwd = text('folder', LIMITS.pathChars).describe(
  'The working folder; `~` is home, which is also the default',
);

const env = z
  .record(
    z.string().regex(/^[^=\0\s]+$/, 'A variable name cannot be empty or hold spaces or "=".'),
    text('value', LIMITS.promptChars),
  )
  .refine(
    (variables) => Object.keys(variables).length <= LIMITS.envVariables,
    `Set at most ${LIMITS.envVariables} variables.`,
  );

export const runtimeSchema = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('shell'), cwd: cwd.optional(), env: env.optional() }),
  z.strictObject({ kind: z.literal('reminder') }),
]);

export const botFields = z.strictObject({ name, runtime: runtimeSchema });

export const botSchema = z.object({
  id,
  ...botFields.shape,
  paused: z.boolean(),
  archived: z.boolean(),
  createdAt: instant,
});

export type RuntimeConfig = z.output<typeof runtimeSchema>;
export type RuntimeKind = RuntimeConfig['kind'];
export type BotFields = z.output<typeof botFields>;
export type Bot = z.output<typeof botSchema>;
