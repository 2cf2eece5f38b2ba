import './markdown/markdown.css';
import { lazy, memo, type ReactNode, Suspense, useDeferredValue } from 'react';
import { splitMarkdown } from './markdown/split.ts';

/** Up to here, formatting at once costs less than a few frames. */
const AT_ONCE_CHARS = 6000;

const Formatted = lazy(async () => ({ default: (await import('./markdown/Formatted.tsx')).Formatted }));

/** A bot's words. Raw HTML stays text, no image is fetched, and links open in the browser. */
export const Markdown = memo(function Markdown({ text }: { text: string }): ReactNode {
  // A long reply is painted plain, and then formatted a part at a time between clicks and keys.
  const ready = useDeferredValue(true, text.length <= AT_ONCE_CHARS);
  const plain = <p dir="auto">{text}</p>;
  if (!ready) return <div className="markdown">{plain}</div>;
  const { parts, definitions } = splitMarkdown(text);
  return (
    <div className="markdown">
      <Suspense fallback={plain}>
        {parts.map((part, index) => (
          <Formatted key={index} text={part} definitions={definitions} />
        ))}
      </Suspense>
    </div>
  );
});
