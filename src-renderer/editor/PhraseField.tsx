import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from 'react';
import { isError, type Reply } from '../../src-shared/errors.ts';
import type { Result } from '../../src-shared/protocol.ts';
import { TextField } from '../design/fields.tsx';
import { call } from '../protocol/call.ts';
import { onLocalClock } from '../time/format.ts';
import { type RoutineForm, withSchedule } from './routine-form.ts';

const HINT = 'Write it as you would say it, or set it below.';

interface Props {
  form: RoutineForm;
  /** The schedule as it stands, in plain words. */
  words: string | undefined;
  error: string | undefined;
  onChange: (patch: Partial<RoutineForm>) => void;
  onFill: (patch: Partial<RoutineForm>) => void;
}

export function PhraseField({ form, words, error, onChange, onFill }: Props): ReactNode {
  const { phrase } = form;
  const [focused, setFocused] = useState(false);
  const [unread, setUnread] = useState<string>();
  /** The zone from before the phrase, to go back to when "Tokyo time" is deleted from it. */
  const zone = useRef(form.timeZone);

  const take = useEffectEvent((reply: Reply<Result<'routines.parse'>>) => {
    setUnread(isError(reply) ? reply.error.message : undefined);
    if (!isError(reply)) onFill({ ...withSchedule(form.schedule, reply.schedule), timeZone: reply.timeZone });
  });

  useEffect(() => {
    let overtaken = false;
    if (phrase?.trim()) {
      void call('routines.parse', { text: phrase, timeZone: zone.current }).then(
        (reply) => overtaken || take(reply),
      );
    }
    return () => {
      overtaken = true;
    };
  }, [phrase]);

  const problem = phrase?.trim() ? unread : undefined;
  return (
    <TextField
      className="phrase"
      label="When"
      placeholder="weekdays at 9"
      value={phrase ?? onLocalClock(words ?? '')}
      // Half a phrase is no mistake yet, so it turns red only when the person moves on.
      hint={problem ?? HINT}
      error={error ?? (focused ? undefined : problem)}
      onFocusChange={setFocused}
      onChange={(typed) => {
        if (phrase === null) zone.current = form.timeZone;
        onChange({ phrase: typed });
      }}
    />
  );
}
