import { type ReactNode, type Ref, useCallback, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import { Virtuoso, type VirtuosoHandle, type VirtuosoProps } from 'react-virtuoso';

/** Of the class `row`. */
const ROW_PX = 58;

interface Props<Item> extends VirtuosoProps<Item, unknown> {
  label: string;
  /** Of a usual row, in pixels. It need not be exact. */
  rowHeight?: number;
  /** How far down it opens, in pixels. Virtuoso's own ways to open further down hide the rows for 200 ms. */
  openAt?: number;
  ref?: Ref<VirtuosoHandle>;
}

/** Fills the rest of a page, and draws only the rows that are in sight or nearly so. */
export function List<Item extends { id: string }>({
  label,
  rowHeight = ROW_PX,
  openAt = 0,
  className = '',
  ...props
}: Props<Item>): ReactNode {
  const scroller = useRef<HTMLElement | Window>(null);
  const scrollerRef = useCallback((element: HTMLElement | Window | null) => (scroller.current = element), []);
  const [placed, setPlaced] = useState(openAt <= 0);

  function place(): void {
    requestAnimationFrame(() => {
      scroller.current?.scrollTo({ top: openAt });
      // The list hears of the scroll just before the next frame.
      requestAnimationFrame(() => flushSync(() => setPlaced(true)));
    });
  }

  return (
    <Virtuoso
      className={`list ${className} ${placed ? '' : 'placing'}`}
      // oxlint-disable-next-line jsx-a11y/prefer-tag-over-role -- the list renders its own element
      role="region"
      aria-label={label}
      computeItemKey={(_, item) => item.id}
      defaultItemHeight={rowHeight}
      increaseViewportBy={120}
      scrollerRef={scrollerRef}
      itemsRendered={(rows) => !placed && rows.length > 0 && place()}
      {...props}
    />
  );
}
