/**
 * A run's whole life: every event, in every phase. `step` is pure. What it wants done besides comes back as writes,
 * which go into the same commit as the run. docs/architecture.md has the diagram.
 */
import { DAY, SECOND } from '../host/durations.ts';
import { formatInstant } from '../schedule/instants.ts';
import type { RunEnding, StoredRun } from '../store/shapes.ts';
import {
  type Facts,
  isLate,
  isScheduled,
  type Obstacle,
  overlap,
  skip,
  skippedDate,
  switchedOff,
  tooLate,
} from './admission.ts';
import type { GateVerdict, RunEvent, TurnOutcome, Write } from './events.ts';

type Phase = StoredRun['phase'];
type OpenPhase = Exclude<Phase['is'], 'ended'>;
type RunIn<Is extends OpenPhase> = StoredRun & { phase: Extract<Phase, { is: Is }> };
type Attempt = StoredRun['attempts'][number];
type Failure = NonNullable<Attempt['failure']>;

export interface Stepped {
  run: StoredRun;
  writes: Write[];
}

/** After a stop nobody knows how much was done, and what was denied would only be asked for again. */
const NEVER_RETRIED: Failure['reason'][] = ['app_stopped', 'denied'];
const LATER_TIME: Obstacle = skip('missed', 'A later time had come.');
const RETRIES_LOWERED: Obstacle = { status: 'cancelled', detail: 'Its retries were lowered.' };

export const GATE_INTERRUPTED = {
  status: 'failed',
  reason: 'app_stopped',
  detail: 'Routines stopped while the gate was running.',
} as const;

function stay(run: StoredRun): Stepped {
  return { run, writes: [] };
}

function enter(run: StoredRun, phase: Phase, ...writes: Write[]): Stepped {
  return { run: { ...run, phase }, writes };
}

function also(writes: Write[], stepped: Stepped): Stepped {
  return { ...stepped, writes: [...writes, ...stepped.writes] };
}

function amendAttempt<Run extends StoredRun>(run: Run, change: Attempt): Run {
  return { ...run, attempts: run.attempts.with(-1, { ...run.attempts.at(-1), ...change }) };
}

function end(run: StoredRun, ending: RunEnding, at: string): Stepped {
  return enter(run, { is: 'ended', at, ending });
}

/** The routine's limit counts runs, so only the first turn that began is charged to it. */
function isFirstTurn({ attempts }: StoredRun): boolean {
  return !attempts.slice(0, -1).some(({ startedAt }) => startedAt);
}

/** Ends a run that has no turn running. One that has an attempt behind it did run and did fail, and says so. */
export function withdraw(run: StoredRun, why: RunEnding, now: number, staysCancelled = false): Stepped {
  const { phase } = run;
  const writes: Write[] =
    phase.is === 'posted' ? [{ do: 'withdraw', messageId: phase.messageId, detail: why.detail }] : [];
  const attempts = run.attempts.filter(({ failure }) => failure);
  const failure = attempts.at(-1)?.failure;
  if (!failure) return also(writes, end(run, why, formatInstant(now)));
  const detail = [
    `Attempt ${attempts.length} failed.`,
    failure.detail,
    `It was not tried again: ${why.detail}`,
  ]
    .filter(Boolean)
    .join(' ');
  const ending: RunEnding = staysCancelled
    ? { status: 'cancelled', detail }
    : { status: 'failed', reason: failure.reason, detail };
  return also(writes, end({ ...run, attempts }, ending, formatInstant(now)));
}

function unless(obstacle: Obstacle | undefined, run: StoredRun, facts: Facts, otherwise = stay): Stepped {
  return obstacle ? withdraw(run, obstacle, facts.now, facts.routine.archived) : otherwise(run);
}

function ifAffordable(run: StoredRun, { reachedLimit: limit, now }: Facts, proceed: () => Stepped): Stepped {
  return limit
    ? also([{ do: 'tell_of_limit', limit }], withdraw(run, skip('budget', limit.why), now))
    : proceed();
}

function post(run: StoredRun, { messageId }: Facts, gateOutput?: string): Stepped {
  const repeats = run.attempts.findLast((attempt) => attempt.messageId)?.messageId;
  return enter(
    amendAttempt(run, { messageId }),
    { is: 'posted', messageId },
    { do: 'post', messageId, gateOutput, repeats },
  );
}

/** A gate that has let the run through is not asked again, since what it found may be gone by then. */
function beginAttempt(run: StoredRun, facts: Facts): Stepped {
  if (facts.missingSecrets)
    return withdraw(run, { status: 'failed', reason: 'error', detail: facts.missingSecrets }, facts.now);
  return ifAffordable(run, facts, () => {
    const begun = { ...run, attempts: [...run.attempts, {}] };
    const needsGate = facts.routine.gate !== null && !run.attempts.some(({ messageId }) => messageId);
    return needsGate ? enter(begun, { is: 'before_gate' }) : post(begun, facts);
  });
}

function admit(run: StoredRun, facts: Facts): Stepped {
  const isCatchUp = run.cause.kind === 'catch_up';
  const obstacle =
    switchedOff(run, facts, Date.parse(run.scheduledFor)) ??
    skippedDate(run, facts) ??
    (isCatchUp ? tooLate(run, facts) : undefined) ??
    overlap(run, facts);
  if (obstacle === 'queue') return stay(run);
  return unless(obstacle, run, facts, () =>
    isCatchUp ? enter(run, { is: 'waking' }) : beginAttempt(run, facts),
  );
}

function afterFailure(open: StoredRun, failure: Failure, at: string, facts: Facts): Stepped {
  const run = amendAttempt(open, { failure });
  const { retries, retryDelaySeconds } = facts.routine;
  if (run.attempts.length > retries || NEVER_RETRIED.includes(failure.reason))
    return end(run, { status: 'failed', ...failure }, at);
  const obstacle = switchedOff(run, facts) ?? (facts.others.some(isScheduled) ? LATER_TIME : undefined);
  const waiting = enter(run, {
    is: 'retry',
    until: formatInstant(facts.now + retryDelay(retryDelaySeconds, run)),
  });
  return obstacle ? withdraw(waiting.run, obstacle, facts.now) : waiting;
}

/** The wait after the run's latest attempt. */
function retryDelay(seconds: number, { attempts }: StoredRun): number {
  return Math.min(seconds * SECOND * 2 ** (attempts.length - 1), DAY);
}

function afterGate(open: StoredRun, { output, exitCode, ...verdict }: GateVerdict, facts: Facts): Stepped {
  const kept: Write[] = [{ do: 'keep_gate_output', text: output }];
  const at = formatInstant(facts.now);
  if (verdict.status === 'open') {
    const stepped = ifAffordable(open, facts, () => post(open, facts, output || undefined));
    // The message holds the output, if there is one. What an earlier attempt's gate printed makes way either way.
    return also([{ do: 'keep_gate_output', text: facts.reachedLimit ? output : '' }], stepped);
  }
  if (verdict.status !== 'failed') return also(kept, end(open, verdict, at));
  const { reason, detail } = verdict;
  return also(kept, afterFailure(amendAttempt(open, { exitCode }), { reason, detail }, at, facts));
}

function refund(run: StoredRun): Write {
  return { do: 'charge', turns: -1, cost: 0, isFirstTurn: isFirstTurn(run) };
}

function afterTurn(open: StoredRun, { at, ending, began, ...figures }: TurnOutcome, facts: Facts): Stepped {
  const run = amendAttempt(open, began ? figures : { startedAt: undefined });
  const charge: Write = began
    ? { do: 'charge', turns: 0, cost: figures.usage?.cost ?? 0, isFirstTurn: false }
    : refund(run);
  const stepped =
    ending.status === 'failed'
      ? afterFailure(run, { reason: ending.reason, detail: ending.detail }, at, facts)
      : end(run, ending, at);
  return also([charge], stepped);
}

type Answer<Type extends RunEvent['type'], Is extends OpenPhase> = (
  run: RunIn<Is>,
  facts: Facts,
  event: Extract<RunEvent, { type: Type }>,
) => Stepped;
type Answers<Type extends RunEvent['type']> = { [Is in OpenPhase]: Answer<Type, Is> };

/** For what the run itself was waiting for, which is stale in any other phase. */
function only<Type extends RunEvent['type']>(answers: Partial<Answers<Type>>): Answers<Type> {
  return {
    queued: stay,
    waking: stay,
    before_gate: stay,
    gate: stay,
    posted: stay,
    running: stay,
    retry: stay,
    ...answers,
  };
}

function obeySwitches(run: StoredRun, facts: Facts): Stepped {
  return unless(switchedOff(run, facts), run, facts);
}

function obeyEdit(run: StoredRun, facts: Facts): Stepped {
  const isPastRetries = run.attempts.filter(({ failure }) => failure).length > facts.routine.retries;
  const lowered = isPastRetries ? RETRIES_LOWERED : undefined;
  return unless(switchedOff(run, facts) ?? lowered, run, facts);
}

/** A message that waits goes to whichever bot its routine has now. */
function obeyEditWhilePosted(run: StoredRun, facts: Facts, messageId: string, hasNewBot: boolean): Stepped {
  const stepped = obeyEdit(run, facts);
  const taken: Write = { do: 'withdraw', messageId, detail: 'Its routine was given to another bot.' };
  return hasNewBot && stepped.run === run ? also([taken], post(run, facts)) : stepped;
}

function cancel(run: StoredRun, { now }: Facts): Stepped {
  const hasFailed = run.attempts.some(({ failure }) => failure);
  const when = run.phase.is === 'gate' ? 'while its gate was running' : 'before it began';
  return withdraw(
    run,
    { status: 'cancelled', detail: hasFailed ? 'It was cancelled.' : `Cancelled ${when}.` },
    now,
    true,
  );
}

function endIfTooLate(run: StoredRun, facts: Facts): Stepped {
  return unless(tooLate(run, facts), run, facts);
}

/** What had not begun carries on, unless it has become a missed time in the meantime. */
function carryOn(run: StoredRun, facts: Facts, event: Extract<RunEvent, { type: 'restarted' }>): Stepped {
  const hasFailed = run.attempts.some(({ failure }) => failure);
  if (event.laterTimeCame && hasFailed) return withdraw(run, LATER_TIME, facts.now);
  const skipsMissed =
    facts.routine.missed === 'skip' && !hasFailed && isLate(Date.parse(run.scheduledFor), facts.now);
  const isMissed = isScheduled(run) && (event.laterTimeCame || skipsMissed);
  return unless(isMissed ? event.missed : tooLate(run, facts), run, facts);
}

const ANSWERS: { [Type in RunEvent['type']]: Answers<Type> } = {
  turn_came: only<'turn_came'>({
    queued: (run, facts, { decided }) => (decided ? withdraw(run, decided, facts.now) : admit(run, facts)),
  }),
  awake: only<'awake'>({
    waking: (run, facts) =>
      unless(skippedDate(run, facts) ?? tooLate(run, facts), run, facts, () => beginAttempt(run, facts)),
  }),
  gate_offered: only<'gate_offered'>({
    before_gate: (run, facts) =>
      facts.routine.gate === null ? post(run, facts) : enter(run, { is: 'gate' }),
  }),
  gate_waits: only<'gate_waits'>({ gate: (run, _facts, { detail }) => enter(run, { is: 'gate', detail }) }),
  gate_ended: only<'gate_ended'>({ gate: (run, facts, { verdict }) => afterGate(run, verdict, facts) }),
  turn_offered: only<'turn_offered'>({
    posted: (run, facts, { messageId }) =>
      ifAffordable(run, facts, () =>
        enter(
          amendAttempt(run, { startedAt: formatInstant(facts.now) }),
          { is: 'running', messageId },
          { do: 'charge', turns: 1, cost: 0, isFirstTurn: isFirstTurn(run) },
        ),
      ),
  }),
  turn_waits: only<'turn_waits'>({
    posted: (run, _facts, { detail }) => enter(run, { ...run.phase, detail }),
    running: (run, _facts, { detail }) => enter(run, { ...run.phase, detail }),
  }),
  turn_not_started: only<'turn_not_started'>({
    running(run, facts, { messageId, detail, botId }) {
      const posted = enter(amendAttempt(run, { startedAt: undefined }), {
        is: 'posted',
        messageId,
        detail,
      }).run;
      return also([refund(run)], obeyEditWhilePosted(posted, facts, messageId, botId !== facts.routine.botId));
    },
  }),
  turn_ended: only<'turn_ended'>({ running: (run, facts, { outcome }) => afterTurn(run, outcome, facts) }),
  retry_due: only<'retry_due'>({
    // One that is late has been slept through, and so begins as a catch-up does.
    retry: (run, facts) =>
      isLate(Date.parse(run.phase.until), facts.now)
        ? unless(tooLate(run, facts), run, facts, () => enter(run, { is: 'waking' }))
        : beginAttempt(run, facts),
  }),

  // What happens to a run from outside has an answer in every phase. A turn that has begun goes on.
  later_time_came: {
    queued: stay,
    waking: (run, { now }, { missed }) => withdraw(run, run.attempts.length > 0 ? LATER_TIME : missed, now),
    before_gate: stay,
    gate: stay,
    posted: stay,
    running: stay,
    retry: (run, { now }) => withdraw(run, LATER_TIME, now),
  },
  switched: {
    queued: obeySwitches,
    waking: obeySwitches,
    before_gate: obeySwitches,
    gate: obeySwitches,
    posted: obeySwitches,
    running: stay,
    retry: obeySwitches,
  },
  edited: {
    queued: obeyEdit,
    waking: obeyEdit,
    before_gate: obeyEdit,
    gate: obeyEdit,
    posted: (run, facts, { hasNewBot }) => obeyEditWhilePosted(run, facts, run.phase.messageId, hasNewBot),
    running: stay,
    retry: obeyEdit,
  },
  cancelled: {
    queued: cancel,
    waking: cancel,
    before_gate: cancel,
    gate: cancel,
    posted: cancel,
    running: (run) => ({ run, writes: [{ do: 'stop_turn', messageId: run.phase.messageId }] }),
    retry: cancel,
  },
  slept: {
    queued: endIfTooLate,
    waking: endIfTooLate,
    before_gate: endIfTooLate,
    gate: endIfTooLate,
    posted: endIfTooLate,
    running: stay,
    // Its wait goes by the wall clock, and is judged when it is over.
    retry: stay,
  },
  clock_set_back: {
    queued: stay,
    waking: stay,
    before_gate: stay,
    gate: stay,
    posted: stay,
    running: stay,
    retry(run, { now, routine }, { ms }) {
      const until = Date.parse(run.phase.until);
      // What was left of the wait is left still, and that is never more than all of it.
      const left = Math.min(Math.max(0, until - ms - now), retryDelay(routine.retryDelaySeconds, run));
      return enter(run, { is: 'retry', until: formatInstant(now + left) });
    },
  },
  restarted: {
    queued: carryOn,
    waking: carryOn,
    before_gate: carryOn,
    gate: (run, facts) => afterGate(run, { ...GATE_INTERRUPTED, output: '' }, facts),
    posted: carryOn,
    // The courier ends every turn that was open, and says so.
    running: stay,
    retry: (run, { now }, { laterTimeCame }) => (laterTimeCame ? withdraw(run, LATER_TIME, now) : stay(run)),
  },
};

export function step(run: StoredRun, event: RunEvent, facts: Facts): Stepped {
  const { phase } = run;
  const isStale =
    ('attempt' in event && event.attempt !== run.attempts.length) ||
    ('messageId' in event && event.messageId !== run.attempts.at(-1)?.messageId);
  if (phase.is === 'ended' || isStale) return stay(run);
  // The compiler has matched each answer to its event and phase above, but cannot follow two names known only now.
  const answer = ANSWERS[event.type][phase.is] as (run: StoredRun, facts: Facts, event: RunEvent) => Stepped;
  return answer(run, facts, event);
}
