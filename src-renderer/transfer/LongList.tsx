import './transfer.css';
import { type ReactNode, useState } from 'react';
import { Button } from '../design/Button.tsx';

const AT_A_TIME = 100;

interface Props<Row> {
  title: string;
  rows: Row[];
  children: (row: Row) => ReactNode;
}

/** A file can hold thousands, which would freeze the window if all were drawn at once. The rows never reorder. */
export function LongList<Row>({ title, rows, children }: Props<Row>): ReactNode {
  const [shown, setShown] = useState(AT_A_TIME);
  if (rows.length === 0) return null;
  return (
    <section className="long-list" aria-label={title}>
      <h3>
        {title} <span className="soft">{rows.length.toLocaleString()}</span>
      </h3>
      <ul>
        {rows.slice(0, shown).map((row, index) => (
          <li key={index}>{children(row)}</li>
        ))}
      </ul>
      {rows.length > shown && <Button onPress={() => setShown(shown * 2)}>Show more</Button>}
    </section>
  );
}
