import { useState } from 'react';
import { isError, type ProtocolError } from '../../src-shared/errors.ts';
import type { Result } from '../../src-shared/protocol.ts';
import { useReply } from '../protocol/useReply.ts';
import { useViewerState } from '../time/viewer.ts';
import { fieldsOf, formProblem, type RoutineForm } from './routine-form.ts';

export type Preview = Result<'routines.preview'>;

interface Previewed {
  /** Of the last schedule that could be read, so that the form holds still while the next is half typed. */
  preview: Preview | undefined;
  problem: ProtocolError | undefined;
}

/** Asks again as the clock moves, so that a time that has passed leaves the list. */
export function usePreview(form: RoutineForm): Previewed {
  const now = useViewerState((state) => state.now);
  const unsendable = formProblem(form);
  const { schedule, timeZone, startDate, endDate, skipDates } = fieldsOf(form);
  const params = unsendable ? null : { schedule, timeZone, startDate, endDate, skipDates };
  const reply = useReply('routines.preview', params, now);
  const [preview, setPreview] = useState<Preview>();
  if (reply && !isError(reply) && reply !== preview) setPreview(reply);
  return { preview, problem: unsendable ?? (reply && isError(reply) ? reply.error : undefined) };
}
