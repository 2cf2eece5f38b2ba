import type { ReactNode } from 'react';
import type { Bot } from '../../src-shared/bot.ts';
import type { Routine } from '../../src-shared/routine.ts';
import { navigate } from '../app/navigation.ts';
import { KINDS } from '../bots/kinds.ts';
import { optionWords } from '../editor/option-words.ts';
import { useSettings } from '../protocol/records.ts';
import { useViewer } from '../time/viewer.ts';
import { toggleSkipNext } from './actions.ts';
import { Fact } from './Figures.tsx';
import { MadeBy } from './MadeBy.tsx';
import { idleWords, skipWords } from './words.ts';

/** What a routine is set to do. */
export function Facts({ routine, bot }: { routine: Routine; bot: Bot | undefined }): ReactNode {
  const viewer = useViewer();
  const skipped = skipWords(routine, bot, useSettings());
  const { nextRunAt, skipNext, prompt, createdBy } = routine;
  const runtime = bot?.runtime.kind ?? 'shell';
  const options = Object.values(optionWords(routine, runtime)).join(' · ');
  return (
    <>
      <dl className="routine-facts">
        <Fact name="Next">
          {nextRunAt ? (
            <span className={skipped && 'struck'}>{viewer.dayAndTime(nextRunAt)}</span>
          ) : (
            idleWords(routine)
          )}{' '}
          {skipped && <span className="hint">{skipped}</span>}{' '}
          {nextRunAt && (skipNext || !skipped) && (
            <button type="button" className="link small" onClick={() => toggleSkipNext(routine)}>
              {skipNext ? 'Don’t skip' : 'Skip the next one'}
            </button>
          )}
        </Fact>
        {bot && (
          <Fact name="Bot">
            <button
              type="button"
              className="link clip"
              onClick={() => navigate({ view: 'bot', botId: bot.id })}
            >
              {bot.name}
            </button>
          </Fact>
        )}
        <Fact name={KINDS[runtime].prompt.label} className="grow">
          <span className={KINDS[runtime].mono ? 'mono clip' : 'clip'} title={prompt} dir="auto">
            {prompt}
          </span>
        </Fact>
      </dl>
      {(options || createdBy) && (
        <p className="routine-options inline">
          <MadeBy botId={createdBy} />
          <span className="hint clip" title={options}>
            {options}
          </span>
        </p>
      )}
    </>
  );
}
