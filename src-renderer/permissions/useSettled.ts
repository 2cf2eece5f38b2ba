import { type PointerEvent, useEffect, useRef, useState } from 'react';
import { permissionRequests } from './records.ts';

/** Longer than a double click, and than it takes to notice that the screen has changed. */
const SETTLE_MS = 700;

interface Settled {
  settled: boolean;
  /** For the element that holds the buttons. */
  onPointerEnter: (event: PointerEvent) => void;
}

/**
 * Keeps buttons from taking a click or key that was meant for what was there before. They rest for a moment when they
 * appear, when any request comes or goes, and when they slide under a pointer that has not moved.
 */
export function useSettled(): Settled {
  const [changes, setChanges] = useState(0);
  const [settledAt, setSettledAt] = useState<number>();
  const pointer = useRef('');

  useEffect(() => {
    const timer = setTimeout(() => setSettledAt(changes), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [changes]);

  useEffect(() => {
    const follow = ({ clientX, clientY }: MouseEvent): void => {
      pointer.current = `${clientX},${clientY}`;
    };
    window.addEventListener('pointermove', follow);
    const unsubscribe = permissionRequests.subscribe(() => setChanges((count) => count + 1));
    return () => {
      window.removeEventListener('pointermove', follow);
      unsubscribe();
    };
  }, []);

  return {
    settled: settledAt === changes,
    onPointerEnter({ clientX, clientY }) {
      if (pointer.current === `${clientX},${clientY}`) setChanges((count) => count + 1);
    },
  };
}
