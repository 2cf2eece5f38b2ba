import type { ReactNode } from 'react';
import { useStore } from 'zustand';
import { Loaded } from '../design/states.tsx';
import type { Live } from './live.ts';

interface Props<Item> {
  live: Live<Item>;
  /** Its first few records are enough. */
  inPart?: boolean;
  children: ReactNode;
}

export function WhenLoaded<Item>({ live, inPart, children }: Props<Item>): ReactNode {
  const loaded = useStore(live, (state) => state.loaded || (!!inPart && state.begun && !state.error));
  const error = useStore(live, (state) => state.error);
  return (
    <Loaded loaded={loaded} error={error} onRetry={live.load}>
      {children}
    </Loaded>
  );
}
