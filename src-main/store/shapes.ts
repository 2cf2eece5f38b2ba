/**
 * What is stored, in format 2: here the records of history.db. These are not the protocol's schemas: those say what may be asked for today, and may
 * tighten, while whatever was once stored must go on opening. A change that an older release could misread needs a new
 * format and an upgrade.
 */
import { z } from 'zod';
import { scheduleSchema } from '../../src-shared/schedule.ts';
import { time, toolKind } from './state-shapes.ts';

export * from './copy-shapes.ts';
export * from './delivery-shapes.ts';
export type {
  StoredBot,
  StoredChannel,
  StoredGrant,
  StoredRoutine,
  StoredSecret,
  StoredSettings,
} from './state-shapes.ts';

export const FORMAT = 2;

const { string, boolean, int, number } = z;
const params = z.record(string(), z.unknown());
const failReason = z.enum([
  'error',
  'dead_message',
  'process_ended',
  'app_stopped',
  'timeout',
  'denied',
  'check',
]);
const usage = z
  .object({ inputTokens: number(), outputTokens: number(), cost: number(), currency: string() })
  .partial();

const obstacles = {
  denied: z.array(string()).optional(),
  deniedRules: z.array(string()).optional(),
  blocked: z
    .array(
      z.object({ kind: z.enum(['host', 'read', 'write']), target: string(), allow: string().optional() }),
    )
    .optional(),
};
const checkResult = z.object({
  command: string(),
  passed: boolean(),
  exitCode: int().optional(),
  output: string(),
  tries: int(),
});

export const damageShape = z.object({ summary: string(), body: string() });

/** The one row about the folder as a whole. */
export const folderShape = z.object({
  id: z.literal('folder'),
  /** That of the state.json which goes with this database. */
  revision: int(),
  /** How many there have been. */
  commits: int().optional(),
  /** The wall clock at the last commit, by which one that was set back is noticed. */
  latestClock: number().optional(),
  /** A leap of days ahead, by sleep or by a wrong clock. Records from `firstId` on were made after it. */
  leap: z.object({ from: number(), to: number(), firstId: string() }).optional(),
  /** Found while the files were opened, and kept here until a commit has told the owner. */
  damage: z.array(damageShape).optional(),
  /** Part of what happened may be missing, so what is due may have run already. */
  behind: boolean().optional(),
  /** The keys of the secret values that have yet to be taken out of the history. */
  unscrubbed: z.array(string()).optional(),
});

const placeInSchedule = {
  /** Where a plain interval counts from. */
  anchor: time,
  /** The latest time that ever came due. Only at or before it can a time already have a record. */
  latestDue: time.optional(),
};

const trouble = { since: time, runId: string().optional(), detail: string() };

/** Until a success. `runId` and `detail` are those of the latest failure. */
const streak = z.object({
  ...trouble,
  count: int(),
  /** A gate that works again ends such a streak. */
  inGate: boolean(),
  causesTold: z.array(string()),
  toldAt: time,
});

const health = z.object({
  lastSuccessAt: time.nullable(),
  overdueSince: time.optional(),
  failing: streak.optional(),
  /** By folder, for a routine that names them. `failing` is then the longest of these. */
  failingIn: z.record(string(), streak).optional(),
  /** The day for which an attempt last began. */
  ranOn: string().optional(),
  /** Since then: the last few days whose times were missed, too late or overlapped, and the latest such record. */
  lost: z.object({ ...trouble, days: z.array(string()), told: boolean() }).optional(),
});

/** All that runs and the clock change about a routine. It has the routine's id. */
export const routineStateShape = z.object({
  id: string(),
  ...placeInSchedule,
  /** Kept with its offset, so that new zone rules show as a mismatch and the wall time can be kept. */
  next: time.nullable(),
  overdueAt: number().optional(),
  stopped: z.enum(['finished', 'failures', 'unreadable']).optional(),
  skipNext: boolean(),
  skipUsedAt: number().optional(),
  health,
  lastRunId: string().optional(),
  /** The owner has been told that times are skipped until its changes are reviewed. */
  toldToReview: boolean().optional(),
  unread: z
    .object({
      count: int(),
      firstRunId: string(),
      runId: string(),
      at: time,
      failed: boolean(),
      excerpt: string(),
    })
    .optional(),
});

/** What is stored so that an agent's context outlives its process. */
const agentSession = z.object({
  id: string(),
  /** Which program and folder it belongs to. With another, it cannot be reopened. */
  origin: string(),
  /** As the agent reports it, or else estimated. */
  contextTokens: number(),
  /** The agent's own running total at the end of the last turn, where it keeps one. */
  costSoFar: number().optional(),
  /** The last total that it is known to have saved: the one that its process began with, or ended with in good order. */
  costAtOpen: number().optional(),
  /** Of the last turn that cost something. */
  lastCost: number().optional(),
  /** A new process has been seen to start its total again. */
  costRestarted: boolean().optional(),
  /** The totals that its first new processes were taken to begin with, while that is only a guess. */
  costInDoubt: z.array(number()).optional(),
  /** How many turns in a row have failed in a way for which the context may be to blame. */
  failures: int().optional(),
  /** Why it is not to be reopened. */
  givenUp: string().optional(),
  /** It has been sent only commands, which left no room for the recap. */
  owesRecap: boolean().optional(),
});

/** It has the bot's id, or for a fresh context the run's. */
export const botStateShape = z.object({
  id: string(),
  /** The messages of fresh contexts whose results this one has yet to be told. */
  untold: z.array(string()).optional(),
  session: agentSession.optional(),
  startsAfresh: boolean().optional(),
  reportsCost: boolean().optional(),
});

/** What a routine or a bot has used on its last few days, so that a clock that strays and returns resets nothing. */
export const budgetShape = z.object({
  id: string(),
  days: z.array(z.object({ day: string(), runs: int(), cost: number(), told: boolean() })),
});

const failure = z.object({ reason: failReason, detail: string().optional() });

const runEnding = z.discriminatedUnion('status', [
  z.object({ status: z.enum(['done', 'cancelled']), detail: string().optional() }),
  failure.extend({ status: z.literal('failed') }),
  z.object({
    status: z.literal('skipped'),
    reason: z.enum([
      'overlap',
      'paused',
      'missed',
      'budget',
      'gate',
      'too_late',
      'skip_date',
      'skip_next',
      'all_paused',
      'unreviewed',
    ]),
    detail: string().optional(),
    missedCount: int().optional(),
    missedMore: boolean().optional(),
  }),
]);

export const runShape = z.object({
  id: string(),
  routineId: string(),
  /** With the offset of the routine's zone. */
  scheduledFor: time,
  cause: z.object({
    kind: z.enum(['schedule', 'catch_up', 'owner', 'deferred']),
    /** It was asked for while the routine was off, or everything was paused, so that does not stop it. */
    whileOff: boolean().optional(),
    whilePaused: boolean().optional(),
  }),
  phase: z.discriminatedUnion('is', [
    z.object({ is: z.literal('queued') }),
    z.object({ is: z.literal('waking') }),
    z.object({ is: z.literal('before_gate') }),
    z.object({ is: z.literal('gate'), detail: string().optional() }),
    z.object({ is: z.literal('posted'), messageId: string(), detail: string().optional() }),
    z.object({ is: z.literal('running'), messageId: string(), detail: string().optional() }),
    z.object({ is: z.literal('retry'), until: time }),
    z.object({ is: z.literal('ended'), at: time, ending: runEnding }),
  ]),
  /** An attempt is the gate, unless that has let the run through before, and then a message and its turn. */
  attempts: z.array(
    z.object({
      messageId: string().optional(),
      /** Of its turn. */
      startedAt: time.optional(),
      failure: failure.optional(),
      exitCode: int().optional(),
      usage: usage.optional(),
      quiet: boolean().optional(),
      ...obstacles,
    }),
  ),
  notable: boolean().optional(),
  folder: string().optional(),
  /** The ids between which the runs for its time lie, in a routine with several folders. */
  lot: z.object({ first: string(), last: string() }).optional(),
  /** What the owner is to hear of it, with the rest of its lot. */
  news: z.enum(['failed', 'new_cause', 'still_failing', 'recovered', 'result']).optional(),
  check: checkResult.optional(),
  replyIds: z.array(string()).optional(),
});

const message = z.object({
  id: string(),
  botId: string(),
  kind: z.enum(['owner', 'routine', 'deferred']),
  text: string(),
  createdAt: time,
  routineId: string().optional(),
  runId: string().optional(),
  eventId: string().optional(),
  firingId: string().optional(),
  envelope: z
    .object({
      name: string(),
      scheduledFor: time,
      timeZone: string(),
      gateOutput: string().optional(),
      author: string().optional(),
    })
    .optional(),
  replyTo: string().optional(),
  folder: string().optional(),
  /** As its routine was when it was posted. Absent for a turn that is like any other of its bot's. */
  job: z
    .object({
      /** The run whose copy and check these are. */
      runId: string(),
      routineId: string(),
      name: string(),
      /** It has a context of its own, which has the run's id. */
      isFresh: boolean(),
      model: string().nullable(),
      worktree: z.object({ base: string().nullable() }).optional(),
      setup: string().nullable(),
      check: z.object({ command: string(), retries: int() }).optional(),
    })
    .optional(),
  timeoutSeconds: int(),
  leaveRunning: boolean(),
  tries: int(),
  startedAt: time.optional(),
  detail: string().optional(),
  exitCode: int().optional(),
  quiet: boolean().optional(),
});

export const messageShape = z.discriminatedUnion('status', [
  message.extend({ status: z.enum(['pending', 'running']) }),
  message.extend({ status: z.enum(['done', 'cancelled', 'dead']), endedAt: time }),
  message.extend({ status: z.literal('failed'), reason: failReason, endedAt: time }),
]);

/** All that a turn showed but its text, which is in `output_pieces`. It has the id of the message, or for a gate of the run. */
export const outputShape = z.object({
  id: string(),
  /** The routine that it counts against, or else the bot. */
  holder: string(),
  toolCalls: z
    .array(
      z.object({
        id: string(),
        title: string(),
        kind: toolKind,
        status: z.enum(['pending', 'in_progress', 'completed', 'failed']),
        input: string().optional(),
        output: string().optional(),
        at: int(),
      }),
    )
    .optional(),
  notes: z.array(string()).optional(),
  ...obstacles,
  check: checkResult.optional(),
  usage: usage.optional(),
  freshStart: z.object({ why: string(), recap: string() }).optional(),
  /** Set when the turn ends. `bytes` is what dropping its text and tool calls would free. */
  ended: z
    .object({ chars: int(), bytes: int(), failed: boolean(), dropped: boolean().optional() })
    .optional(),
});

export const actionShape = z.object({
  id: string(),
  action: string(),
  params,
  one_shot: boolean(),
  timeZone: string(),
  schedule: scheduleSchema.optional(),
  createdBy: string().optional(),
  /** It runs a routine that was off when this was made, so Off does not stop it. */
  whileOff: boolean().optional(),
  ...placeInSchedule,
  next: time,
});

const firing = z.object({
  id: string(),
  eventId: string(),
  /** With the offset of the action's zone. */
  at: time,
  action: string(),
  params,
  words: string(),
  createdBy: string().optional(),
  firedAt: time,
  detail: string().optional(),
  messageId: string().optional(),
  /** What it takes to set a one-shot action again that was skipped. */
  oneShot: z.object({ timeZone: string(), whileOff: boolean().optional() }).optional(),
  /** It waits for the owner's Run now. */
  tooLate: boolean().optional(),
});

export const firingShape = z.discriminatedUnion('status', [
  firing.extend({ status: z.literal('running') }),
  firing.extend({ status: z.enum(['done', 'failed', 'skipped', 'cancelled']), endedAt: time }),
]);

export type Damage = z.output<typeof damageShape>;
export type FolderState = z.output<typeof folderShape>;
export type Health = z.output<typeof health>;
export type RoutineState = z.output<typeof routineStateShape>;
export type AgentSession = z.output<typeof agentSession>;
export type BotState = z.output<typeof botStateShape>;
export type StoredBudget = z.output<typeof budgetShape>;
export type StoredRun = z.output<typeof runShape>;
export type RunEnding = z.output<typeof runEnding>;
export type StoredMessage = z.output<typeof messageShape>;
export type StoredOutput = z.output<typeof outputShape>;
export type StoredAction = z.output<typeof actionShape>;
export type StoredFiring = z.output<typeof firingShape>;
