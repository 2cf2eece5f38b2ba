import type { Notification } from '../../src-shared/protocol.ts';
import { presentBot } from '../bots/bots.ts';
import type { Courier } from '../bots/courier.ts';
import type { Context } from '../context.ts';
import { presentAction } from '../triggers/deferred/present.ts';
import { presentRoutine } from '../routines/present.ts';
import type { Changes } from '../store/live.ts';
import type { Change } from '../store/table.ts';

/** A record that leaves the state has only moved to history. */
function written<Row>(changes: Change<Row>[]): Row[] {
  return changes.flatMap(({ after }) => (after ? [after] : []));
}

/** Worked out from what a commit changed, so that no change can be forgotten and none announced early. */
export function* notificationsOf(
  context: Context,
  courier: Courier,
  changes: Changes,
): Generator<Notification> {
  if (changes.settings) yield { type: 'settings.changed', settings: changes.settings };
  for (const bot of written(changes.bots)) yield { type: 'bot.changed', bot: presentBot(bot) };
  for (const { id, after } of changes.grants) yield { type: 'grant.changed', id, grant: after ?? null };
  for (const message of written(changes.messages))
    yield { type: 'message.changed', message: courier.present(message) };
  const runs = written(changes.runs);
  for (const run of runs) yield { type: 'routine.run', run };
  for (const id of new Set([
    ...changes.routines.map((change) => change.id),
    ...runs.map((run) => run.routineId),
  ])) {
    const routine = context.live.routines.get(id);
    if (routine) yield { type: 'routine.changed', routine: presentRoutine(context, routine) };
  }
  for (const { id, after } of changes.actions) {
    yield { type: 'schedule.changed', id, event: after ? presentAction(context, after) : null };
  }
  for (const firing of written(changes.firings)) yield { type: 'schedule.firing', firing };
  for (const { id, after } of changes.notices) yield { type: 'notice.changed', id, notice: after ?? null };
}
