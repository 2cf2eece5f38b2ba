import type { Routine } from '../../src-shared/routine.ts';
import { searchable } from './searchable.ts';

export const SHOWS = [
  { id: 'all', label: 'All' },
  { id: 'failing', label: 'Failing' },
  { id: 'off', label: 'Off' },
] as const;

export interface Filter {
  show: (typeof SHOWS)[number]['id'];
  text: string;
}

export function turnedItselfOff({ enabled, failures, turnOffAfterFailures }: Routine): boolean {
  return !enabled && failures >= (turnOffAfterFailures ?? Infinity);
}

/** One that the owner turned off is not failing, however it last ended. */
export function isFailing(routine: Routine): boolean {
  return routine.enabled ? routine.failures > 0 || routine.overdue : turnedItselfOff(routine);
}

/** Every word must be in the name, in any order. */
export function filterRoutines(routines: Routine[], { show, text }: Filter): Routine[] {
  const words = searchable(text).split(' ').filter(Boolean);
  return routines.filter(
    (routine) =>
      (show === 'all' || (show === 'off' ? !routine.enabled : isFailing(routine))) &&
      words.every((word) => searchable(routine.name).includes(word)),
  );
}
