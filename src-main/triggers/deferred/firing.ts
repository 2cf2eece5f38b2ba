import type { Bot } from '../../../src-shared/bot.ts';
import type { Firing } from '../../../src-shared/deferred.ts';
import { hasEnded, isOpen } from '../../../src-shared/ended.ts';
import { messageOf } from '../../../src-shared/errors.ts';
import { METHODS } from '../../../src-shared/protocol.ts';
import { requireActiveBot } from '../../bots/bots.ts';
import { postMessage } from '../../bots/conversation.ts';
import { envelopeFor } from '../../runtimes/envelope.ts';
import { chargeRun, overBudget } from '../../budget/accounts.ts';
import type { Context } from '../../context.ts';
import { ALL_PAUSED, isPausedAt } from '../../runs/admission.ts';
import { COUNT_CAP, missedInWords } from '../catch-up.ts';
import { latestDueWith, nextAfter, nextOf, soonestOf } from '../../routines/cursor.ts';
import { dueTimes } from '../../schedule/due-times.ts';
import { formatInstant, formatLocal } from '../../schedule/instants.ts';
import type { StoredAction } from '../../store/state.ts';
import { NOOP, type Perform } from './actions.ts';
import { actionInWords } from './present.ts';
import { repeatsOf } from './timing.ts';

type OpenFiring = Extract<Firing, { status: 'running' }>;
type FiringEnding = { status: Exclude<Firing['status'], 'running'>; detail?: string | undefined };

export function newFiring(context: Context, action: StoredAction, at: number): OpenFiring {
  return {
    id: context.newId('fir'),
    eventId: action.id,
    at: formatInstant(at),
    atLocal: formatLocal(at, context.zones.get(action.timeZone)),
    action: action.action,
    params: action.params,
    words: actionInWords(context, action),
    createdBy: action.createdBy,
    firedAt: formatInstant(context.clock.now()),
    status: 'running',
  };
}

export function endFiring({ live, clock }: Context, firing: OpenFiring, ending: FiringEnding): void {
  live.firings.put({ ...firing, ...ending, endedAt: formatInstant(clock.now()) });
}

function obstacleTo(context: Context, bot: Bot, { eventId, at, createdBy }: OpenFiring): string | undefined {
  if (bot.paused) return `${bot.name} was paused.`;
  if (isPausedAt(context.live.settings.get().pausedUntil, Date.parse(at))) return ALL_PAUSED.detail;
  if (context.live.firings.of(eventId).some(isOpen)) return 'Its previous message was still open.';
  return overBudget(context, { botId: bot.id, selfScheduled: createdBy === bot.id });
}

/** Unattended like a routine's message, and so it does not pile up either. */
function sendMessage(context: Context, action: StoredAction, firing: OpenFiring): void {
  const { botId, text } = METHODS['messages.send'].params.parse(action.params);
  const bot = requireActiveBot(context, botId);
  const obstacle = obstacleTo(context, bot, firing);
  if (obstacle) return endFiring(context, firing, { status: 'skipped', detail: obstacle });
  chargeRun(context, { botId, selfScheduled: action.createdBy === botId });
  const envelope = envelopeFor(context, { ...action, name: 'Scheduled message' }, Date.parse(firing.at));
  const message = postMessage(context, { botId, kind: 'deferred', text, eventId: action.id, envelope });
  context.live.firings.put({ ...firing, messageId: message.id });
}

function execute(context: Context, perform: Perform, action: StoredAction, firing: OpenFiring): void {
  if (action.action === 'messages.send') return sendMessage(context, action, firing);
  const { effect } = action.action === NOOP ? { effect: undefined } : perform(action.action, action.params);
  if (!effect) return endFiring(context, firing, { status: 'done' });
  context.live.firings.put(firing);
  context.journal.afterCommit(() => {
    void effect()
      .then(
        (): FiringEnding => ({ status: 'done' }),
        (error: unknown): FiringEnding => ({ status: 'failed', detail: messageOf(error) }),
      )
      .then((ending) => context.commits.record(() => endFiring(context, firing, ending)));
  });
}

/** Runs an action inside the commit that records it, so a change to the state happens exactly once. */
export function fireAction(
  context: Context,
  perform: Perform,
  action: StoredAction,
  firing: OpenFiring,
): void {
  try {
    context.journal.attempt(() => execute(context, perform, action, firing));
  } catch (error) {
    endFiring(context, firing, { status: 'failed', detail: messageOf(error) });
  }
  const { id, params, one_shot } = action;
  const event = {
    type: 'schedule.event',
    id,
    at: firing.at,
    action: action.action,
    params,
    one_shot,
  } as const;
  context.journal.afterCommit(() => context.announcer.announce(event));
}

/** However many of an action's times have passed, it fires once, for the latest. */
export function fireDueActions(
  context: Context,
  fire: (action: StoredAction, firing: OpenFiring) => void,
): void {
  const { live, zones, clock } = context;
  const now = clock.now();
  if (soonestOf(live.actions.all()) > now) return;
  const due = live.actions.all().filter((action) => nextOf(action) <= now);
  for (const action of due.sort((a, b) => nextOf(a) - nextOf(b))) {
    // An action before it may have deleted it.
    if (!live.actions.get(action.id)) continue;
    const repeats = repeatsOf(context, action);
    const { latest, previous, count } = dueTimes(repeats, nextOf(action), now, COUNT_CAP);
    const next = nextAfter(repeats, zones.get(action.timeZone), now);
    if (next === null) live.actions.delete(action.id);
    else live.actions.put({ ...action, next, latestDue: latestDueWith(action, latest) });
    if (previous !== undefined) {
      endFiring(context, newFiring(context, action, previous), {
        status: 'skipped',
        detail: missedInWords(count - 1),
      });
    }
    fire(action, newFiring(context, action, latest));
  }
}

/** A fired `messages.send` ends with its message's turn. */
export function followSentMessages(context: Context): void {
  for (const firing of context.live.firings.all().filter(isOpen)) {
    const message = firing.messageId === undefined ? undefined : context.live.messages.get(firing.messageId);
    if (!message || !hasEnded(message)) continue;
    endFiring(context, firing, {
      status: message.status === 'dead' ? 'failed' : message.status,
      detail: message.detail,
    });
  }
}
