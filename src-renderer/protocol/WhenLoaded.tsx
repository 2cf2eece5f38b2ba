import type { ReactNode } from 'react';
import { useStore } from 'zustand';
import { Loaded } from '../design/states.tsx';
import type { Live } from './live.ts';

interface Props<Item> {
  live: Live<Item>;
  children: ReactNode;
}

export function WhenLoaded<Item>({ live, children }: Props<Item>): ReactNode {
  const loaded = useStore(live, (state) => state.loaded);
  const error = useStore(live, (state) => state.error);
  return (
    <Loaded loaded={loaded} error={error} onRetry={live.load}>
      {children}
    </Loaded>
  );
}
