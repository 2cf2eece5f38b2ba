import './routines.css';
import { ArchiveRestore, Pencil, Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { goBack, navigate } from '../app/navigation.ts';
import { NotFound } from '../app/NotFound.tsx';
import { Button, IconButton } from '../design/Button.tsx';
import { Page } from '../design/Page.tsx';
import { Callout } from '../design/states.tsx';
import { useItem, useLive, useSorted } from '../protocol/live.ts';
import { bots, routines } from '../protocol/records.ts';
import { Runs } from '../runs/Runs.tsx';
import { newestRunFirst, runsOf } from '../runs/sources.ts';
import { useViewer } from '../time/viewer.ts';
import { restoreRoutine, runNow } from './actions.ts';
import { RoutineMenu, RoutineSwitch } from './controls.tsx';
import { Facts } from './Facts.tsx';
import { Figures } from './Figures.tsx';
import { scheduleWords, warningOf } from './words.ts';

export function RoutinePage({ routineId, runId }: { routineId: string; runId?: string }): ReactNode {
  const viewer = useViewer();
  const routine = useItem(routines, routineId);
  const bot = useItem(bots, routine?.botId);
  const live = useLive(runsOf, routineId);
  const runs = useSorted(live, newestRunFirst);
  if (!routine) return <NotFound what="routine" />;
  const warning = warningOf(routine, viewer);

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
    <Page title={routine.name} subtitle={scheduleWords(routine, viewer)} onBack={goBack} actions={actions}>
      <div className="routine-summary">
        {warning && (
          <Callout tone="warn">
            <strong>{warning.title}.</strong> {warning.text}
          </Callout>
        )}
        <Facts routine={routine} bot={bot} />
        <Figures routine={routine} bot={bot} runs={runs} />
      </div>
      <Runs routine={routine} live={live} runs={runs} runId={runId} />
    </Page>
  );
}
