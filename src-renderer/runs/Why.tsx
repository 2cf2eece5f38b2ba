import type { ReactNode } from 'react';
import type { Message } from '../../src-shared/message.ts';
import type { Run } from '../../src-shared/run.ts';
import { Callout } from '../design/states.tsx';
import { reasonOf } from './outcome.ts';

/** What a run or a message waits for, or why it ended as it did. */
export function Why({ item }: { item: Run | Message }): ReactNode {
  const reason = reasonOf(item);
  if (!reason && !item.detail) return null;
  return (
    <Callout tone={item.status === 'skipped' ? 'warn' : reason ? 'bad' : 'plain'}>
      {reason && <strong>{reason}</strong>}
      {item.detail && <p className="verbatim">{item.detail}</p>}
    </Callout>
  );
}
