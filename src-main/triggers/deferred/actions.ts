import type { DeferredDraft } from '../../../src-shared/deferred.ts';
import { Refusal } from '../../../src-shared/errors.ts';
import { LIMITS } from '../../../src-shared/limits.ts';
import { isMethodName, METHODS } from '../../../src-shared/protocol.ts';
import type { Context } from '../../context.ts';
import { isLate } from '../catch-up.ts';
import { formatLocal, parseInstant } from '../../schedule/instants.ts';
import { settleSchedule } from '../../schedule/timetable.ts';
import type { StoredAction } from '../../store/state.ts';
import { repeatsOf } from './timing.ts';

/** An event that only listeners act on. */
export const NOOP = 'noop';

/** Inside a commit: applies a method that changes something. What it must do outside the state comes back as `effect`. */
export type Perform = (method: string, params: unknown) => { effect?: () => Promise<void> };

/** Tries the action and undoes it, so that a mistake is heard of now, by whoever can mend it. */
function rehearse({ journal }: Context, perform: Perform, { action, params }: StoredAction): void {
  if (JSON.stringify(params).length > LIMITS.actionParamsChars) {
    const most = LIMITS.actionParamsChars.toLocaleString('en');
    throw new Refusal(
      'too_large',
      `The params are longer than ${most} characters as JSON. Shorten them.`,
      'params',
    );
  }
  if (action === NOOP) return;
  if (!isMethodName(action) || METHODS[action].kind !== 'change') {
    throw new Refusal(
      'invalid_params',
      `“${action}” is no method that changes something. Use one such as notifications.send, messages.send or routines.runNow, or ${NOOP}.`,
      'action',
    );
  }
  const rollBack = journal.savepoint();
  try {
    perform(action, params);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    // A conflict that no parameter causes, such as a paused bot, may be over by then.
    if (error.code === 'conflict' && !error.field) return;
    throw new Refusal(error.code, error.message, error.field ? `params.${error.field}` : 'params');
  } finally {
    rollBack();
  }
}

export function createAction(
  context: Context,
  perform: Perform,
  draft: DeferredDraft,
  createdBy?: string,
): StoredAction {
  const { live, zones, clock, newId } = context;
  if (live.actions.size >= LIMITS.deferredActions) {
    const most = LIMITS.deferredActions.toLocaleString('en');
    throw new Refusal('too_large', `There can be at most ${most} pending actions. Delete one first.`);
  }
  // One instant with its offset means the same in any zone, so it needs none that is known.
  const isExact = draft.one_shot !== false && /(?:z|[+-]\d\d:\d\d)$/i.test(draft.at);
  const zone = draft.timeZone === undefined && isExact ? zones.computer() : zones.get(draft.timeZone);
  const at = parseInstant(draft.at, zone, 'at');
  const next = formatLocal(at, zone);
  if (isLate(at, clock.now())) {
    throw new Refusal(
      'invalid_params',
      `${next} is in the past: it is now ${formatLocal(clock.now(), zone)}. Give a later time.`,
      'at',
    );
  }
  const { one_shot = true, params = {}, schedule } = draft;
  if (one_shot && schedule) {
    throw new Refusal(
      'invalid_params',
      'A one-shot action has no schedule. Set one_shot to false, or leave the schedule out.',
      'schedule',
    );
  }
  const action: StoredAction = {
    id: newId('evt'),
    action: draft.action.trim(),
    params,
    one_shot,
    timeZone: zone.name,
    ...(schedule && { schedule: settleSchedule(schedule, zone, at) }),
    createdBy,
    anchor: next,
    next,
  };
  repeatsOf(context, action);
  rehearse(context, perform, action);
  return live.actions.put(action);
}
