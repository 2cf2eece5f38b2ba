import { useEffect, useState } from 'react';
import type { NotificationName } from '../../src-shared/protocol.ts';
import { on } from './call.ts';

/** The notifications of one commit arrive within this. */
const GATHER_MS = 30;
const LEAST_GAP_MS = 1000;

/** An epoch for `useReply` that follows notifications: at once after a lull, and once a second in a flood. */
export function useChanges(names: readonly NotificationName[]): number {
  const [epoch, setEpoch] = useState(0);
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    let last = -Infinity;
    function advance(): void {
      timer = undefined;
      last = performance.now();
      setEpoch((count) => count + 1);
    }
    function changed(): void {
      timer ??= setTimeout(advance, Math.max(GATHER_MS, last + LEAST_GAP_MS - performance.now()));
    }
    const stops = names.map((name) => on(name, changed));
    return () => {
      clearTimeout(timer);
      for (const stop of stops) stop();
    };
  }, [names]);
  return epoch;
}
