import { type ReactNode, useEffect } from 'react';
import { create } from 'zustand';
import { messageOf } from '../../src-shared/errors.ts';
import { Loaded } from '../design/states.tsx';
import { HomePage } from '../home/HomePage.tsx';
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

/** Home comes with the window. The other pages load as soon as it has been drawn. */
export function CurrentPage({ view }: { view: View }): ReactNode {
  const { pages, error } = usePages();
  const isHome = view.view === 'home';
  useEffect(() => {
    if (!isHome) return loadPages();
    const idle = requestIdleCallback(loadPages);
    return () => cancelIdleCallback(idle);
  }, [isHome]);
  if (isHome) return <HomePage />;
  return (
    <Loaded loaded={!!pages} error={error} onRetry={loadPages}>
      {pages?.pageFor(view)}
    </Loaded>
  );
}
