import { useState } from 'react';
import type { Routine } from '../../src-shared/routine.ts';

/** A number that changes whenever one of the routine's runs arrives or moves on. */
export function useRunEpoch({ lastRun, openRun }: Routine): number {
  const state = [lastRun?.id, lastRun?.status, openRun?.id].join();
  const [seen, setSeen] = useState({ state, epoch: 0 });
  if (seen.state !== state) setSeen({ state, epoch: seen.epoch + 1 });
  return seen.epoch;
}
