import './permissions.css';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { counted } from '../time/format.ts';
import { Exact } from './Exact.tsx';

/** A tool's input or output in full. When some of it is out of view, it says so. */
export function ToolText({ label, text }: { label: string; text: string }): ReactNode {
  const box = useRef<HTMLPreElement>(null);
  const [overflows, setOverflows] = useState(false);
  useEffect(() => {
    const element = box.current;
    if (!element) return undefined;
    const observer = new ResizeObserver(() => setOverflows(element.scrollHeight > element.clientHeight));
    observer.observe(element);
    return () => observer.disconnect();
  }, [text]);
  return (
    <figure className="tool-text" aria-label={label}>
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- the keyboard must be able to scroll it */}
      <pre ref={box} className="mono verbatim" dir="ltr" tabIndex={overflows ? 0 : undefined}>
        <Exact text={text} />
      </pre>
      {overflows && (
        <p className="hint">
          Scroll to read it all: {counted(text.split('\n').length, 'line')},{' '}
          {counted(text.length, 'character')}.
        </p>
      )}
    </figure>
  );
}
