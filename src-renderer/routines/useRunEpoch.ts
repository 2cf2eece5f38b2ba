import { useState } from 'react';
import type { Routine } from '../../src-shared/routine.ts';

/** A number that changes whenever one of the routine's runs arrives or moves on, since each sends the routine anew. */
export function useRunEpoch(routine: Routine): number {
  const [seen, setSeen] = useState({ routine, epoch: 0 });
  if (seen.routine !== routine) setSeen({ routine, epoch: seen.epoch + 1 });
  return seen.epoch;
}
