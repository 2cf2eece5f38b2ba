import { type ReactNode, useEffect, useState } from 'react';
import type { Routine } from '../../src-shared/routine.ts';
import type { Run } from '../../src-shared/run.ts';
import { call } from '../protocol/call.ts';
import { LANGUAGE } from '../time/locale.ts';

export function UnreadMark({ count }: { count: number | undefined }): ReactNode {
  if (!count) return null;
  return <span className="unread">{count === 1 ? 'New' : `${count.toLocaleString(LANGUAGE)} new`}</span>;
}

/**
 * Marks a routine's results as read while the person is looking at its page, and says which were unread when they
 * came, so that those keep their marks for the visit.
 */
export function useReading({ id, unread }: Routine): (run: Run) => boolean {
  const [fresh, setFresh] = useState(unread);
  if (unread && unread.runId !== fresh?.runId && !document.hasFocus())
    setFresh({ ...unread, firstRunId: fresh?.firstRunId ?? unread.firstRunId });
  const latest = unread?.runId;
  useEffect(() => {
    if (!latest) return undefined;
    const mark = (): void => void call('results.markRead', { routineId: id });
    if (document.hasFocus()) mark();
    window.addEventListener('focus', mark);
    return () => window.removeEventListener('focus', mark);
  }, [id, latest]);
  return (run) => !!fresh && !!run.notable && run.id >= fresh.firstRunId && run.id <= fresh.runId;
}
