import './surfaces.css';
import { type KeyboardEvent, type ReactNode, useId } from 'react';

const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

interface SectionProps {
  title: string;
  action?: ReactNode;
  children: ReactNode;
}

export function Section({ title, action, children }: SectionProps): ReactNode {
  const id = useId();
  return (
    <section className="section" aria-labelledby={id}>
      <div className="section-heading">
        <h2 id={id} className="grow">
          {title}
        </h2>
        {action}
      </div>
      {children}
    </section>
  );
}

/** Up and Down move through the page's link rows, and the search field above them. */
export function stepThroughRows(event: KeyboardEvent<HTMLElement>): void {
  const step = STEPS[event.key];
  if (!step || event.nativeEvent.isComposing) return;
  event.preventDefault();
  const rows = [...document.querySelectorAll<HTMLElement>('main [type="search"], main .link-row')];
  rows[rows.indexOf(event.currentTarget) + step]?.focus();
}

interface RowProps {
  lead: ReactNode;
  title: ReactNode;
  /** Beside the title, and never cut short. */
  mark?: ReactNode;
  note?: ReactNode;
  text?: ReactNode;
  onOpen: () => void;
}

/** A row that is one button from edge to edge. */
export function LinkRow({ lead, title, mark, note, text, onOpen }: RowProps): ReactNode {
  return (
    <button type="button" className="link-row" onClick={onOpen} onKeyDown={stepThroughRows}>
      {lead}
      <span className="grow">
        <span className="inline">
          <span className="row-title clip">
            <bdi>{title}</bdi>
          </span>{' '}
          {mark} {note && <span className="link-row-note hint">{note}</span>}
        </span>{' '}
        {text && <span className="link-row-text hint">{text}</span>}
      </span>
    </button>
  );
}
