import { type ReactNode, useEffect } from 'react';
import { create, useStore } from 'zustand';
import { messageOf } from '../../src-shared/errors.ts';
import { Loaded } from '../design/states.tsx';
import { HomePage } from '../home/HomePage.tsx';
import { routines } from '../protocol/records.ts';
import { WhenLoaded } from '../protocol/WhenLoaded.tsx';
import type { View } from './navigation.ts';

/** A store and not `React.lazy`, whose fallback stays for 300 ms however soon the code arrives. */
const usePages = create<{ pages?: typeof import('./pages.tsx'); error: string | null }>(() => ({
  error: null,
}));

function loadPages(): void {
  import('./pages.tsx').then(
    (pages) => usePages.setState({ pages, error: null }),
    (error: unknown) => usePages.setState({ error: messageOf(error) }),
  );
}

/** Home comes with the window, and shows the first few routines. The other pages load once it has been drawn. */
export function CurrentPage({ view }: { view: View }): ReactNode {
  const { pages, error } = usePages();
  const listed = useStore(routines, (state) => state.loaded);
  const isHome = view.view === 'home';
  useEffect(() => {
    if (listed || !isHome) loadPages();
  }, [listed, isHome]);
  return (
    <WhenLoaded live={routines} early={isHome}>
      {isHome ? (
        <HomePage />
      ) : (
        <Loaded loaded={!!pages} error={error} onRetry={loadPages}>
          {pages?.pageFor(view)}
        </Loaded>
      )}
    </WhenLoaded>
  );
}
