import { isOpen } from '../../src-shared/ended.ts';
import type { OpenRun, Run } from '../../src-shared/run.ts';
import { requireBot } from '../bots/bots.ts';
import { endMessage, postMessage } from '../bots/conversation.ts';
import { envelopeFor } from '../runtimes/envelope.ts';
import { chargeRun, overBudget } from '../budget/accounts.ts';
import type { Context } from '../context.ts';
import type { StoredRoutine } from '../store/state.ts';
import { secretsStillMissing } from '../transfer/secrets.ts';
import { type Admission, admit, skip } from '../runs/admission.ts';
import { endRun, openRunsOf, withdrawRun } from './runs.ts';

/** A run's way to its message: admission, the wait after a wake, the budget, the gate. */

function admission(context: Context, routine: StoredRoutine, run: OpenRun): Admission {
  return admit({
    run,
    routine,
    bot: requireBot(context, routine.botId),
    pausedUntil: context.live.settings.get().pausedUntil,
    ahead: openRunsOf(context, routine.id).filter(({ id }) => id < run.id),
    now: context.clock.now(),
  });
}

/** Run now is the owner's wish, whoever made the routine. */
function isSelfScheduled({ createdBy, botId }: StoredRoutine, { trigger }: OpenRun): boolean {
  return createdBy === botId && trigger !== 'manual';
}

export function post(context: Context, routine: StoredRoutine, run: OpenRun, gateOutput?: string): Run {
  const { id: routineId, botId, prompt: text, timeoutSeconds, leaveRunning } = routine;
  // A retry is another turn for the bot, and still the same run for the routine.
  const payers = {
    botId,
    routineId: run.attempts ? undefined : routineId,
    selfScheduled: isSelfScheduled(routine, run),
  };
  const unaffordable = overBudget(context, payers);
  if (unaffordable) return withdrawRun(context, run, skip('budget', unaffordable));
  chargeRun(context, payers);
  const envelope = { ...envelopeFor(context, routine, Date.parse(run.scheduledFor)), gateOutput };
  const message = postMessage(
    context,
    { botId, kind: 'routine', text, routineId, runId: run.id, envelope },
    { timeoutSeconds, leaveRunning },
  );
  return context.live.runs.put({
    ...run,
    status: 'waiting',
    hold: undefined,
    messageId: message.id,
    attempts: (run.attempts ?? 0) + 1,
  });
}

function passGate(context: Context, routine: StoredRoutine, run: OpenRun): Run {
  const missing = secretsStillMissing(routine, requireBot(context, routine.botId).runtime);
  if (missing) return endRun(context, run, { status: 'failed', reason: 'error', detail: missing });
  if (routine.gate === null) return post(context, routine, run);
  const unaffordable = overBudget(context, {
    botId: routine.botId,
    routineId: routine.id,
    selfScheduled: isSelfScheduled(routine, run),
  });
  if (unaffordable) return endRun(context, run, skip('budget', unaffordable));
  return context.live.runs.put({
    ...run,
    status: 'waiting',
    hold: { for: 'gate' },
    detail: 'Waiting for its gate.',
  });
}

/** Takes on a run that is new, has reached the head of its queue, or has waited out a wake. */
export function admitRun(context: Context, routine: StoredRoutine, run: OpenRun): Run {
  const decision = admission(context, routine, run);
  if (decision.status === 'skipped') return endRun(context, run, decision);
  if (decision.status === 'queued') return context.live.runs.put({ ...run, ...decision });
  if (run.trigger !== 'catch_up' || run.hold?.for === 'wake') return passGate(context, routine, run);
  const detail = 'Late, and waiting a moment for the computer and its network to wake.';
  return context.live.runs.put({ ...run, status: 'waiting', hold: { for: 'wake' }, detail });
}

export function startQueued(context: Context): void {
  for (const run of context.live.runs.all()) {
    if (run.status !== 'queued' || openRunsOf(context, run.routineId).length > 1) continue;
    const routine = context.live.routines.get(run.routineId);
    if (routine) admitRun(context, routine, run);
  }
}

/** A turn's cost is known only at its end, so the messages that waited behind it are checked again. */
export function skipUnaffordable(context: Context): void {
  const { live } = context;
  for (const message of live.messages.all()) {
    const unaffordable =
      message.status === 'pending' && message.envelope && overBudget(context, message, 'cost');
    if (!unaffordable) continue;
    const run = live.runs.get(message.runId ?? '');
    if (run && isOpen(run)) withdrawRun(context, run, skip('budget', unaffordable));
    else endMessage(context, message, { status: 'cancelled', detail: unaffordable });
  }
}
