import { isOpen } from '../../src-shared/ended.ts';
import { createFirstBots } from '../bots/bots.ts';
import { endMessage } from '../bots/conversation.ts';
import type { ProcessTree } from '../host/processes/process-root.ts';
import { stoppedBy } from '../bots/turn-ending.ts';
import { counted } from '../text/counted.ts';
import type { Context } from '../context.ts';
import { endFiring, fireDueActions, newFiring } from './deferred/firing.ts';
import { tellOwner } from '../delivery/notices.ts';
import { tooLate } from '../runs/admission.ts';
import { isLate, MISSED_ONE } from './catch-up.ts';
import { latestDueWith, nextOf } from '../routines/cursor.ts';
import { GATE_INTERRUPTED } from '../routines/holds.ts';
import { movedPast } from '../routines/next-time.ts';
import { followMessages } from '../routines/run-progress.ts';
import { endRun, openRunsOf, withdrawRun } from '../routines/runs.ts';
import { fireDueRoutines } from './due-routines.ts';
import type { Storage } from '../store/storage.ts';
import { renamedForSecrets } from '../transfer/rename-stored.ts';
import { applyZoneRules, noticeClockSetBack } from './clock-changes.ts';

const MAY_HAVE_RUN = {
  status: 'failed',
  reason: 'app_stopped',
  detail: 'Its record was lost with a damaged file. It may have run, so it was not run again.',
} as const;

/** The process trees of turns, gates and warm agents that were running when the last owner died. */
export function treesLeftBehind({ live }: Context): ProcessTree[] {
  const turns = live.messages
    .all()
    .filter(({ status, botId }) => status === 'running' && live.bots.get(botId)?.runtime.kind !== 'reminder')
    .map(({ id, turn }) => ({ mark: id, root: turn.process }));
  const gates = live.runs
    .all()
    .filter((run) => isOpen(run) && run.hold?.for === 'gate')
    .map(({ id, routineId }) => ({ mark: id, root: live.routines.get(routineId)?.gateProcess }));
  const agents = live.bots.all().flatMap(({ agentProcess }) => agentProcess ?? []);
  return [...turns, ...gates, ...agents];
}

/** The copy can be behind. What history holds has happened, and whatever else was about to happen may have. */
function reconcileCopy(context: Context): void {
  const { live, ledgers, clock } = context;
  ledgers.dropOvertaken();
  for (const message of live.messages.all())
    if (message.status === 'pending') endMessage(context, message, MAY_HAVE_RUN);
  for (const run of live.runs.all().filter(isOpen))
    if (run.messageId === undefined || run.hold) endRun(context, run, MAY_HAVE_RUN);
  for (const stale of live.routines.all().filter((routine) => nextOf(routine) <= clock.now())) {
    const recorded = ledgers.runs
      .between(stale.id, nextOf(stale), clock.now())
      .filter(({ trigger }) => trigger !== 'manual');
    const latest = recorded.reduce((max, run) => Math.max(max, Date.parse(run.scheduledFor)), -Infinity);
    if (recorded.length === 0) continue;
    live.routines.put(movedPast(context, { ...stale, latestDue: latestDueWith(stale, latest) }, latest));
  }
  fireDueRoutines(context, (_context, _routine, run) => endRun(context, run, MAY_HAVE_RUN));
  fireDueActions(context, (action, firing) => {
    const at = Date.parse(firing.at);
    if (ledgers.firings.between(action.id, at, at).length === 0)
      endFiring(context, firing, { status: 'failed', detail: MAY_HAVE_RUN.detail });
  });
}

/** Mends what refers to a record that was set aside as damaged. */
function mendOrphans(context: Context): void {
  const { live } = context;
  const botless = live.routines.all().filter(({ botId, next }) => next !== null && !live.bots.get(botId));
  for (const routine of botless)
    live.routines.put({ ...routine, enabled: false, turnedOffBy: 'itself', next: null });
  if (botless.length > 0) {
    tellOwner(context, {
      summary: `${counted(botless.length, 'routine')} turned off`,
      body: 'Their bot could not be read. Choose another bot for each, and turn it on again.',
    });
  }
  for (const message of live.messages.all().filter(isOpen)) {
    if (!live.bots.get(message.botId)) endMessage(context, message, MAY_HAVE_RUN);
  }
  for (const run of live.runs.all().filter(isOpen)) {
    const botId = live.routines.get(run.routineId)?.botId ?? '';
    const whole =
      run.messageId === undefined || run.hold ? live.bots.get(botId) : live.messages.get(run.messageId);
    if (!whole) endRun(context, run, MAY_HAVE_RUN);
  }
}

/** Before any run is recorded, since a name goes to the log and the webhook. */
function takeSecretsOutOfNames(context: Context): void {
  const { routines, bots } = context.live;
  const { renamed, notice } = renamedForSecrets(
    routines.all(),
    ({ botId }) => bots.get(botId)?.runtime.kind ?? 'shell',
  );
  for (const routine of renamed) routines.put(routine);
  if (renamed.length > 0) tellOwner(context, notice);
}

function failInterrupted(context: Context): void {
  const { live } = context;
  for (const message of live.messages.all()) {
    if (message.status === 'running') endMessage(context, message, stoppedBy('app_stopped', message));
  }
  followMessages(context);
  for (const run of live.runs.all().filter(isOpen))
    if (run.hold?.for === 'gate') endRun(context, run, GATE_INTERRUPTED);
  for (const firing of live.firings.all().filter(isOpen)) {
    if (live.messages.get(firing.messageId ?? '')) continue;
    endFiring(context, firing, {
      status: 'failed',
      detail: 'Routines stopped before it was known how this ended.',
    });
  }
}

/** What was stored and had not begun is delivered, unless it has become a missed time in the meantime. */
function skipOvertaken(context: Context): void {
  const now = context.clock.now();
  for (const run of context.live.runs.all().filter(isOpen)) {
    const routine = context.live.routines.get(run.routineId);
    if (!routine || run.trigger === 'manual') continue;
    const laterHasCome =
      nextOf(routine) <= now ||
      openRunsOf(context, routine.id).some(({ id, trigger }) => id > run.id && trigger !== 'manual');
    const isMissed =
      laterHasCome ||
      (routine.missed === 'skip' && !run.startedAt && isLate(Date.parse(run.scheduledFor), now));
    const ending = isMissed ? MISSED_ONE : tooLate(routine, run.scheduledFor, now);
    if (ending) withdrawRun(context, run, ending);
  }
}

function dropUnpersisted(context: Context): void {
  for (const action of context.live.actions.all()) {
    context.live.actions.delete(action.id);
    const detail = 'Dropped at the restart, because the setting persist_schedule is off.';
    endFiring(context, newFiring(context, action, nextOf(action)), { status: 'cancelled', detail });
  }
}

/** Inside the first commit: makes the state that the last owner left, however it stopped, true again. */
export function recoverAtStart(
  context: Context,
  { restored, damage }: Pick<Storage, 'restored' | 'damage'>,
): void {
  for (const notice of damage) tellOwner(context, notice);
  takeSecretsOutOfNames(context);
  mendOrphans(context);
  if (context.live.bots.size === 0) createFirstBots(context);
  applyZoneRules(context);
  noticeClockSetBack(context);
  if (restored) reconcileCopy(context);
  failInterrupted(context);
  skipOvertaken(context);
  if (!context.live.settings.get().persist_schedule) dropUnpersisted(context);
}
