import './permissions.css';
import { type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import { counted } from '../time/format.ts';
import { Exact } from './Exact.tsx';
import { inputFields } from './input-fields.ts';

/** A tool's input or output in full. When some of it is out of view, it says so. */
export function ToolText({ label, text }: { label: string; text: string }): ReactNode {
  const box = useRef<HTMLDivElement>(null);
  const [overflows, setOverflows] = useState(false);
  const fields = useMemo(() => inputFields(text), [text]);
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
      <div ref={box} className="mono verbatim" dir="ltr" tabIndex={overflows ? 0 : undefined}>
        {fields ? (
          <dl>
            {fields.map(([name, value]) => (
              <div key={name}>
                <dt>
                  <Exact text={name} />
                </dt>
                <dd>
                  <Exact text={value} />
                </dd>
              </div>
            ))}
          </dl>
        ) : (
          <Exact text={text} />
        )}
      </div>
      {overflows && <p className="hint">Scroll to read all {counted(text.length, 'character')}.</p>}
    </figure>
  );
}
