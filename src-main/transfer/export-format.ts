import { z } from 'zod';
import { botDraft } from '../../src-shared/bot.ts';
import { name, timeZone } from '../../src-shared/fields.ts';
import { LIMITS } from '../../src-shared/limits.ts';
import { routineDraft } from '../../src-shared/routine.ts';

/** A change that older releases could misread, a new default included, needs a new version. */
export const EXPORT_FORMAT = { format: 'routines', version: 1 } as const;

export const exportedBot = botDraft.extend({ variables: z.array(name).max(LIMITS.envVariables).optional() });

/** A routine names its bot, since ids mean nothing on another computer. */
export const exportedRoutine = routineDraft.omit({ botId: true }).extend({ bot: name, timeZone });

export type ExportedBot = z.output<typeof exportedBot>;
export type ExportedRoutine = z.output<typeof exportedRoutine>;
