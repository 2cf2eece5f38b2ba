import { useEffect, useMemo, useRef, useState } from 'react';

/** Coming this near the end takes up the following again. */
const NEAR_PX = 40;
const AT_END_PX = 2;

interface Following {
  /** For the element that scrolls. */
  scrollerRef: (element: HTMLElement | Window | null) => void;
  /** To be called when what it holds has changed height. */
  onResize: () => void;
  toEnd: () => void;
}

function distanceToEnd({ scrollHeight, scrollTop, clientHeight }: HTMLElement): number {
  return scrollHeight - scrollTop - clientHeight;
}

/** Keeps a growing list at its end, until the reader scrolls up or unfolds something. */
export function useFollowing(): Following & { away: boolean } {
  const [scroller, setScroller] = useState<HTMLElement | null>(null);
  const [away, setAway] = useState(false);
  const following = useRef(true);

  const controls = useMemo((): Following => {
    function settle(): void {
      if (!scroller) return;
      if (following.current) scroller.scrollTo({ top: scroller.scrollHeight });
      else following.current = distanceToEnd(scroller) < AT_END_PX;
      setAway(!following.current);
    }
    return {
      scrollerRef: (element) => setScroller(element instanceof HTMLElement ? element : null),
      onResize: () => void requestAnimationFrame(settle),
      toEnd() {
        following.current = true;
        settle();
      },
    };
  }, [scroller]);

  useEffect(() => {
    if (!scroller) return undefined;
    const listening = new AbortController();
    let last = { top: 0, height: 0 };
    const onScroll = (): void => {
      const { scrollTop: top, scrollHeight: height } = scroller;
      // Only moving up ends the following: a turn that grows also leaves the end out of view for a moment.
      if (top < last.top && height >= last.height) following.current = distanceToEnd(scroller) < AT_END_PX;
      else if (distanceToEnd(scroller) < NEAR_PX) following.current = true;
      last = { top, height };
      setAway(!following.current);
    };
    const onClick = ({ target }: MouseEvent): void => {
      if (target instanceof Element && target.closest('[aria-expanded="false"]')) following.current = false;
    };
    scroller.addEventListener('scroll', onScroll, { signal: listening.signal });
    scroller.addEventListener('click', onClick, { signal: listening.signal });
    const observer = new ResizeObserver(controls.onResize);
    observer.observe(scroller);
    return () => {
      listening.abort();
      observer.disconnect();
    };
  }, [scroller, controls]);

  return { ...controls, away };
}
