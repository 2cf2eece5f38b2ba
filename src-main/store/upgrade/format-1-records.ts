/** Single records of format 1, reshaped as plain data. */
import { DEFAULT_SELF_SCHEDULED_PER_DAY } from '../../../src-shared/limits.ts';
import { workplaceDefaults } from '../../../src-shared/routine-defaults.ts';

export type Old = Record<string, unknown>;

export function fieldsOf(value: unknown): Old {
  return typeof value === 'object' && value !== null ? (value as Old) : {};
}

/** Format 1 stored only that a routine was off. Turning one off set its anchor, so a later time came due only if nobody did. */
export function stoppedByItself(routine: Old): 'finished' | 'failures' | undefined {
  const { enabled, turnedOffBy, latestDue, anchor, turnOffAfterFailures, schedule } = routine;
  const cameDueSince = Date.parse(String(latestDue)) > Date.parse(String(anchor));
  if (enabled || !(turnedOffBy === undefined ? cameDueSince : turnedOffBy === 'itself')) return undefined;
  const mayTurnOff = typeof turnOffAfterFailures === 'number';
  if (fieldsOf(schedule).kind === 'once' || (routine.endDate && !mayTurnOff)) return 'finished';
  // A success by Run now has ended the streak since, or it is not known why. It is then simply off.
  return mayTurnOff && Number(fieldsOf(routine.health).failures) >= turnOffAfterFailures
    ? 'failures'
    : undefined;
}

/** A bot that was allowed everything stays so. Any other agent gets the sandbox. */
export function botOf(bot: Old): Old {
  const runtime = fieldsOf(bot.runtime);
  return {
    maxSelfScheduledPerDay: DEFAULT_SELF_SCHEDULED_PER_DAY,
    secrets: [],
    ...bot,
    runtime: runtime.permissions === 'allow_all' ? { ...runtime, sandbox: false } : runtime,
  };
}

export function routineOf(routine: Old): Old {
  const enabled = stoppedByItself(routine) ? true : routine.enabled;
  return {
    deliver: [],
    pingUrl: null,
    secrets: [],
    ...workplaceDefaults(),
    ...routine,
    enabled,
    turnedOffBy: enabled ? undefined : routine.turnedOffBy === 'bot' ? 'bot' : 'owner',
  };
}

function phaseOf(run: Old): Old {
  const { status, endedAt, messageId, detail, reason, missedCount, missedMore } = run;
  const hold = fieldsOf(run.hold);
  if (endedAt)
    return { is: 'ended', at: endedAt, ending: { status, reason, detail, missedCount, missedMore } };
  if (hold.for) return { is: hold.for === 'wake' ? 'waking' : hold.for, until: hold.until };
  return { is: status === 'waiting' ? 'posted' : status, messageId, detail };
}

/** Only the last attempt was stored whole. The messages of the earlier ones stay in the conversation. */
export function runOf(run: Old, exitCodeOf: (messageId: unknown) => unknown): Old {
  const { trigger, messageId, startedAt, usage, quiet, denied, status } = run;
  const hold = fieldsOf(run.hold);
  const failure = status === 'failed' ? run : hold.for === 'retry' ? hold : undefined;
  const hadGate = hold.for === 'gate' || run.reason === 'gate' || run.gateOutput !== undefined;
  const count = Number(run.attempts ?? Number(hadGate || messageId !== undefined));
  const hasBegun = count === 1 || status !== 'waiting' || hold.for === 'retry';
  const last = {
    messageId,
    startedAt: hasBegun ? startedAt : undefined,
    failure,
    exitCode: exitCodeOf(messageId),
    usage,
    quiet,
    denied,
  };
  const earlier = { startedAt, failure: { reason: 'error' } };
  return {
    ...run,
    scheduledFor: run.scheduledForLocal,
    cause: trigger === 'manual' ? { kind: 'owner', whileOff: true, whilePaused: true } : { kind: trigger },
    phase: phaseOf(run),
    attempts: Array.from({ length: Math.min(count, 100) }, (_, index) =>
      index === count - 1 ? last : earlier,
    ),
  };
}

/** A notice now ends with its cause, which format 1 told only in its words. */
export function keyOf({ id, summary, place }: Old): unknown {
  const { routineId, botId } = fieldsOf(place);
  const causes = {
    'is overdue': 'overdue',
    'turned itself off': 'turned_itself_off',
    'is over its budget': 'budget',
  };
  const cause = Object.entries(causes).find(([words]) => String(summary).endsWith(words))?.[1];
  return cause ? `${String(routineId ?? botId)} ${cause}` : id;
}
