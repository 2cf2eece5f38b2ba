import { z } from 'zod';
import { grantSchema } from '../../src-shared/agent.ts';
import { botSchema } from '../../src-shared/bot.ts';
import { deferredActionSchema, firingSchema } from '../../src-shared/deferred.ts';
import { instant, localInstant } from '../../src-shared/fields.ts';
import { messageSchema } from '../../src-shared/message.ts';
import { noticeSchema } from '../../src-shared/notice.ts';
import { routineSchema } from '../../src-shared/routine.ts';
import { runSchema } from '../../src-shared/run.ts';
import type { Settings } from '../../src-shared/settings.ts';
import { agentSessionSchema } from '../runtimes/agent-turn.ts';
import { processRootSchema, processTreeSchema } from '../host/processes/process-root.ts';
import { tallySchema } from '../budget/budget.ts';
import { healthSchema } from '../notices/health.ts';

/** What `state.json` holds. A change that older releases could misread needs a new format and a migration. */
export const STATE_FORMAT = 1;

const cursor = {
  /** Where a plain interval counts from. */
  anchor: localInstant,
  /** The latest time that ever came due. Only at or before it can a time already have a record. */
  latestDue: instant.optional(),
};

const storedRoutine = routineSchema
  .omit({ words: true, nextRunAt: true, nextRunAtLocal: true, lastRun: true, openRun: true })
  .omit({ failures: true, lastSuccessAt: true, overdue: true })
  .extend({
    ...cursor,
    /** Kept with its offset, so that new zone rules show as a mismatch and the wall time can be kept. */
    next: localInstant.nullable(),
    /** Restoring the bot brings back these routines, and not those that were archived by themselves. */
    archivedWithBot: z.boolean().optional(),
    health: healthSchema,
    tally: tallySchema.optional(),
    /** Of its latest gate. */
    gateProcess: processRootSchema.optional(),
  });

const storedBot = botSchema.omit({ contextTokens: true }).extend({
  session: agentSessionSchema.optional(),
  agentProcess: processTreeSchema.optional(),
  /** Which bot of an export it was made from. */
  importedAs: z.string().optional(),
  tally: tallySchema.optional(),
  selfScheduledTally: tallySchema.optional(),
});

const storedMessage = messageSchema.and(
  z.object({
    turn: z.object({
      timeoutSeconds: z.int(),
      leaveRunning: z.boolean(),
      process: processRootSchema.optional(),
    }),
  }),
);

const storedAction = deferredActionSchema
  .omit({ at: true, atLocal: true, words: true, repeats: true })
  .extend({ ...cursor, next: localInstant });

export const RECORDS = {
  bots: storedBot,
  grants: grantSchema,
  routines: storedRoutine,
  runs: runSchema,
  messages: storedMessage,
  actions: storedAction,
  firings: firingSchema,
  notices: noticeSchema,
};

export type TableName = keyof typeof RECORDS;
export type Row<Name extends TableName> = z.output<(typeof RECORDS)[Name]>;
export type StoredBot = Row<'bots'>;
export type StoredRoutine = Row<'routines'>;
export type StoredMessage = Row<'messages'>;
export type StoredAction = Row<'actions'>;

export type State = { [Name in TableName]: Row<Name>[] } & {
  format: typeof STATE_FORMAT;
  /** The latest wall time at any commit, by which a clock that was set back is noticed. */
  latestClock: string;
  settings: Settings;
};
