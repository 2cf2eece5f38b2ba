import { type ReactNode, useState } from 'react';
import { useStore } from 'zustand';
import { routines } from '../protocol/records.ts';
import { LANGUAGE } from '../time/locale.ts';

const STEP = 25;

interface Props<Item> {
  items: Item[];
  first: number;
  children: (item: Item) => ReactNode;
}

/** The first few, and more on request, so that no part of Home pushes the others out of sight. */
export function ShortList<Item>({ items, first, children }: Props<Item>): ReactNode {
  const [shown, setShown] = useState(first);
  // Until every routine has been read, a count would be too low.
  const isCounted = useStore(routines, ({ loaded }) => loaded);
  const rest = items.length - shown;
  return (
    <>
      {items.slice(0, shown).map(children)}
      {isCounted && rest > 0 && (
        <button type="button" className="link home-more" onClick={() => setShown(shown + STEP)}>
          Show {rest > STEP && `${STEP} of `}
          {rest.toLocaleString(LANGUAGE)} more
        </button>
      )}
    </>
  );
}
