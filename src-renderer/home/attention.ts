import type { Routine } from '../../src-shared/routine.ts';
import { counted } from '../time/format.ts';

/** Why a routine needs its owner. One that the owner turned off needs nothing. */
export function troubleOf({
  archived,
  enabled,
  failures,
  overdue,
  turnOffAfterFailures,
}: Routine): string | undefined {
  if (archived) return undefined;
  if (!enabled)
    return failures >= (turnOffAfterFailures ?? Infinity)
      ? `Turned itself off after ${counted(failures, 'failure')}`
      : undefined;
  if (failures > 0) return failures === 1 ? 'Failed' : `Failed ${counted(failures, 'time')} in a row`;
  return overdue ? 'Overdue' : undefined;
}

export function hasUnread(routine: Routine): routine is Routine & Required<Pick<Routine, 'unread'>> {
  return !routine.archived && routine.unread !== undefined;
}
