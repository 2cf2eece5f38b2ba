import type { Routine } from '../../src-shared/routine.ts';
import { isFailing } from '../routines/filter.ts';
import { counted } from '../time/format.ts';

/** Why a routine needs its owner. One that the owner turned off needs nothing. */
export function troubleOf(routine: Routine): string | undefined {
  const { archived, enabled, failures } = routine;
  if (archived || !isFailing(routine)) return undefined;
  if (!enabled) return `Turned itself off after ${counted(failures, 'failure')}`;
  if (failures > 0) return failures === 1 ? 'Failed' : `Failed ${counted(failures, 'time')} in a row`;
  return 'No recent success';
}

export function hasUnread(routine: Routine): routine is Routine & Required<Pick<Routine, 'unread'>> {
  return !routine.archived && routine.unread !== undefined;
}
