import { Play } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import type { Routine } from '../../src-shared/routine.ts';
import { navigate } from '../app/navigation.ts';
import { IconButton } from '../design/Button.tsx';
import { useItem } from '../protocol/live.ts';
import { bots } from '../protocol/records.ts';
import { Status } from '../runs/Status.tsx';
import { useViewer } from '../time/viewer.ts';
import { runNow } from './actions.ts';
import { RoutineMenu, RoutineSwitch } from './controls.tsx';
import { nextWords, scheduleWords } from './words.ts';

export const RoutineRow = memo(function RoutineRow({ routine }: { routine: Routine }): ReactNode {
  const viewer = useViewer();
  const bot = useItem(bots, routine.botId);
  const run = routine.openRun ?? routine.lastRun;
  const words = [scheduleWords(routine, viewer), bot?.name].filter(Boolean).join(' · ');
  return (
    <article className="row routine-row" aria-label={routine.name}>
      <RoutineSwitch routine={routine} />
      <button
        type="button"
        className="routine-open grow"
        title={`${routine.name}\n${words}`}
        onClick={() => navigate({ view: 'routine', routineId: routine.id })}
      >
        <span className={routine.enabled ? 'row-title clip' : 'row-title clip soft'}>
          <bdi>{routine.name}</bdi>
        </span>{' '}
        <span className="hint clip">{words}</span>
      </button>
      <div className="routine-next small">{nextWords(routine, bot, viewer)}</div>
      <div className="routine-last small">
        {run ? (
          <>
            <Status status={run.status} />{' '}
            <span className="soft">
              {viewer.day(run.scheduledFor) === 'Today'
                ? viewer.time(run.scheduledFor)
                : viewer.day(run.scheduledFor)}
            </span>
          </>
        ) : (
          <span className="soft">Not run yet</span>
        )}
      </div>
      <div className="routine-actions">
        <IconButton icon={Play} label="Run now" onPress={() => runNow(routine)} />
        <RoutineMenu routine={routine} />
      </div>
    </article>
  );
});
