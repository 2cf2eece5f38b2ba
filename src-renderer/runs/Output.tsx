import './runs.css';
import { type ReactNode, useLayoutEffect, useRef } from 'react';
import { CopyButton } from '../bots/CopyButton.tsx';
import { blocksOf } from './output-blocks.ts';

/** This near the end, the reader is taken to be following the output. */
const FOLLOW_PX = 24;

/** Shows a bot's output as text, and follows it unless the reader has scrolled up. */
export function Output({ text, label = 'Output' }: { text: string; label?: string }): ReactNode {
  const box = useRef<HTMLPreElement>(null);
  const following = useRef(true);
  useLayoutEffect(() => {
    if (box.current && following.current) box.current.scrollTop = box.current.scrollHeight;
  }, [text]);

  return (
    <div className="output">
      <pre
        ref={box}
        className="mono verbatim"
        // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- the keyboard must be able to scroll it
        tabIndex={0}
        role="log"
        aria-live="off"
        aria-label={label}
        onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
          following.current = scrollHeight - scrollTop - clientHeight < FOLLOW_PX;
        }}
      >
        {blocksOf(text).map((block, index) => (
          <span key={index}>{block}</span>
        ))}
      </pre>
      <CopyButton what="output" text={text} />
    </div>
  );
}
