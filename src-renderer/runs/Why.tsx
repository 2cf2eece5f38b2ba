import type { ReactNode } from 'react';
import type { Message } from '../../src-shared/message.ts';
import type { Run } from '../../src-shared/run.ts';
import { Callout } from '../design/states.tsx';
import { useViewer } from '../time/viewer.ts';
import { reasonOf } from './outcome.ts';

/** What a run or a message waits for, or why it ended as it did. */
export function Why({ item }: { item: Run | Message }): ReactNode {
  const viewer = useViewer();
  const reason = reasonOf(item);
  if (!reason && !item.detail) return null;
  const calm = !reason || (item.status === 'skipped' && item.reason === 'gate');
  if ('hold' in item && item.hold?.for === 'retry') {
    return (
      <Callout tone="warn">
        <strong>
          Attempt {item.attempts} failed. The next: {viewer.dayAndTime(item.hold.until)}.
        </strong>
        {item.hold.detail && <p className="verbatim">{item.hold.detail}</p>}
      </Callout>
    );
  }
  return (
    <Callout tone={calm ? 'plain' : item.status === 'skipped' ? 'warn' : 'bad'}>
      {item.status === 'skipped' ? (
        <p className="verbatim">{item.detail ?? reason}</p>
      ) : (
        <>
          {reason && <strong>{reason}</strong>}
          {item.detail && <p className="verbatim">{item.detail}</p>}
        </>
      )}
    </Callout>
  );
}
