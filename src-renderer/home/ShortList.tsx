import { type ReactNode, useState } from 'react';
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
  const rest = items.length - shown;
  return (
    <>
      {items.slice(0, shown).map(children)}
      {rest > 0 && (
        <button type="button" className="link home-more" onClick={() => setShown(shown + STEP)}>
          Show {rest > STEP && `${STEP} of `}
          {rest.toLocaleString(LANGUAGE)} more
        </button>
      )}
    </>
  );
}
