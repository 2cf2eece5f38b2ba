import './runs.css';
import { type ReactNode, useLayoutEffect, useRef } from 'react';
import type { Message } from '../../src-shared/message.ts';
import { CopyButton } from '../bots/CopyButton.tsx';
import { blocksOf } from './output-blocks.ts';

/** This near the end, the reader is taken to be following the output. */
const FOLLOW_PX = 24;

/** Shows a bot's output as text, and follows it unless the reader has scrolled up. */
export function Output({ message }: { message: Message }): ReactNode {
  const box = useRef<HTMLPreElement>(null);
  const following = useRef(true);
  useLayoutEffect(() => {
    if (box.current && following.current) box.current.scrollTop = box.current.scrollHeight;
  }, [message.output]);

  return (
    <div className="output">
      <pre
        ref={box}
        className="mono verbatim"
        // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- the keyboard must be able to scroll it
        tabIndex={0}
        role="log"
        aria-live="off"
        aria-label="Output"
        onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
          following.current = scrollHeight - scrollTop - clientHeight < FOLLOW_PX;
        }}
      >
        {blocksOf(message.output).map((block, index) => (
          <span key={index}>{block}</span>
        ))}
      </pre>
      <CopyButton what="output" text={message.output} />
    </div>
  );
}
