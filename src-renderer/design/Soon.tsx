import { type ReactNode, useDeferredValue } from 'react';

/** Draws its children just after the rest, which is then painted sooner. For what is out of sight at first, and moves nothing. */
export function Soon({ children }: { children: ReactNode }): ReactNode {
  return useDeferredValue(true, false) && children;
}
