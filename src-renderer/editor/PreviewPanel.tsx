import type { ReactNode } from 'react';
import type { Schedule } from '../../src-shared/schedule.ts';
import { Button } from '../design/Button.tsx';
import { Callout } from '../design/states.tsx';
import { cityOf, formatDate, formatTime, onLocalClock } from '../time/format.ts';
import { useViewer } from '../time/viewer.ts';
import { wallOf } from '../time/wall.ts';
import type { Preview } from './usePreview.ts';

interface Props {
  preview: Preview | undefined;
  refused: boolean;
  timeZone: string;
  onInstead: (schedule: Schedule) => void;
}

export function PreviewPanel({ preview, refused, timeZone, onInstead }: Props): ReactNode {
  const viewer = useViewer();
  const elsewhere = preview?.localTimes.some((time) => wallOf(time) !== viewer.wall(time));
  return (
    <section className="preview" aria-label="Preview">
      {refused && <p className="soft">The coming times appear here once the schedule is complete.</p>}
      {preview && (
        <>
          <div>
            <h2 aria-live="polite">{onLocalClock(preview.words)}</h2>
            <p className="hint">{cityOf(timeZone)} time</p>
          </div>
          {preview.times.length === 0 && <Callout tone="warn">It has no time still to come.</Callout>}
          <ol aria-label="Next times">
            {preview.localTimes.map((time) => (
              <li key={time}>
                <span>{formatDate(wallOf(time), viewer.now)}</span>{' '}
                <span className="label">{formatTime(wallOf(time))}</span>{' '}
                {elsewhere && (
                  <span className="hint">
                    {formatDate(viewer.wall(time), viewer.now)}, {viewer.time(time)} your time
                  </span>
                )}
              </li>
            ))}
          </ol>
          {preview.notes.map(({ text, instead }) => (
            <div key={text} className="preview-note small">
              <p>{onLocalClock(text)}</p>
              {instead && (
                <Button onPress={() => onInstead(instead)}>
                  {instead.kind === 'interval' ? 'Use an interval instead' : 'Use that instead'}
                </Button>
              )}
            </div>
          ))}
        </>
      )}
    </section>
  );
}
