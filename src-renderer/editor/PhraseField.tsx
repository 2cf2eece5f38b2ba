import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from 'react';
import { Group } from 'react-aria-components';
import { isError, type ProtocolError, type Reply } from '../../src-shared/errors.ts';
import type { Result } from '../../src-shared/protocol.ts';
import { Button } from '../design/Button.tsx';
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
  /** Told, for each phrase that is read, whether it waits for a choice. */
  onDoubt: (inDoubt: boolean) => void;
}

export function PhraseField({ form, words, error, onChange, onFill, onDoubt }: Props): ReactNode {
  const { phrase } = form;
  const [focused, setFocused] = useState(false);
  const [unread, setUnread] = useState<ProtocolError>();
  const field = useRef<HTMLDivElement>(null);
  /** The zone from before the phrase, to go back to when "Tokyo time" is deleted from it. */
  const zone = useRef(form.timeZone);

  const take = useEffectEvent((reply: Reply<Result<'routines.parse'>>) => {
    setUnread(isError(reply) ? reply.error : undefined);
    onDoubt(isError(reply) && !!reply.error.readings);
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

  const refusal = phrase?.trim() ? unread : undefined;
  const readings = refusal?.readings ?? [];
  // The buttons say what the message goes on to spell out.
  const shown = (message: string | undefined): string | undefined =>
    readings.length > 1 ? message?.replace(/ Write ".*/, ' Choose one:') : message;
  const problem = shown(refusal?.message);

  function choose(chosen: string): void {
    onChange({ phrase: chosen });
    // The pressed button is about to go, and the focus would go with it.
    field.current?.querySelector('input')?.focus();
  }

  return (
    <div ref={field}>
      <TextField
        className="phrase"
        label="When"
        placeholder="weekdays at 9"
        value={phrase ?? onLocalClock(words ?? '')}
        // Half a phrase is no mistake yet, so it turns red only when the person moves on.
        hint={problem ?? HINT}
        error={shown(error) ?? (focused ? undefined : problem)}
        onFocusChange={setFocused}
        onChange={(typed) => {
          if (phrase === null) zone.current = form.timeZone;
          onChange({ phrase: typed });
        }}
      />
      {readings.length > 0 && (
        <Group className="readings" aria-label="What it could mean">
          {readings.map((reading) => (
            <Button key={reading.phrase} onPress={() => choose(reading.phrase)}>
              {onLocalClock(reading.words)}
            </Button>
          ))}
        </Group>
      )}
    </div>
  );
}
