import './routines.css';
import { ArchiveRestore, Pencil, Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { HOME, navigate } from '../app/navigation.ts';
import { NotFound } from '../app/NotFound.tsx';
import { KINDS } from '../bots/kinds.ts';
import { Button, IconButton } from '../design/Button.tsx';
import { Page } from '../design/Page.tsx';
import { useItem } from '../protocol/live.ts';
import { bots, routines } from '../protocol/records.ts';
import { Runs } from '../runs/Runs.tsx';
import { useViewer } from '../time/viewer.ts';
import { restoreRoutine, runNow } from './actions.ts';
import { RoutineMenu, RoutineSwitch } from './controls.tsx';
import { nextWords, scheduleWords } from './words.ts';

export function RoutinePage({ routineId, runId }: { routineId: string; runId?: string }): ReactNode {
  const viewer = useViewer();
  const routine = useItem(routines, routineId);
  const bot = useItem(bots, routine?.botId);
  if (!routine) return <NotFound what="routine" />;
  const kind = bot && KINDS[bot.runtime.kind];

  const actions = routine.archived ? (
    <Button icon={ArchiveRestore} onPress={() => restoreRoutine(routine)}>
      Restore
    </Button>
  ) : (
    <>
      <RoutineSwitch routine={routine} />
      <IconButton icon={Pencil} label="Edit" onPress={() => navigate({ view: 'edit-routine', routineId })} />
      <RoutineMenu routine={routine} />
      <Button look="primary" icon={Play} onPress={() => runNow(routine)}>
        Run now
      </Button>
    </>
  );
  return (
    <Page
      title={routine.name}
      subtitle={scheduleWords(routine, viewer)}
      onBack={() => navigate(routine.archived ? { view: 'archive' } : HOME)}
      actions={actions}
    >
      <dl className="routine-facts">
        <div>
          <dt>Next</dt>
          <dd>{nextWords(routine, bot, viewer)}</dd>
        </div>
        {bot && (
          <div>
            <dt>Bot</dt>
            <dd>
              <button
                type="button"
                className="link clip"
                onClick={() => navigate({ view: 'bot', botId: bot.id })}
              >
                {bot.name}
              </button>
            </dd>
          </div>
        )}
        <div className="grow">
          <dt>{kind?.prompt.label ?? 'Text'}</dt>
          <dd className={kind?.mono ? 'mono clip' : 'clip'} title={routine.prompt}>
            {routine.prompt}
          </dd>
        </div>
      </dl>
      <Runs routine={routine} runId={runId} />
    </Page>
  );
}
