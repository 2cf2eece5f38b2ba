import type { Routine } from '../../src-shared/routine.ts';

/** Why a routine needs its owner, if it does. */
export function troubleOf({ standing }: Routine): string | undefined {
  return standing.needsYou ? standing.words : undefined;
}

export function hasUnread(routine: Routine): routine is Routine & Required<Pick<Routine, 'unread'>> {
  return !routine.archived && routine.unread !== undefined;
}

/** How many coming times Home shows. */
export const UP_NEXT = 10;
