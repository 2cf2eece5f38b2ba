import { History } from 'lucide-react';
import type { KeyboardEvent, ReactNode } from 'react';
import type { Routine } from '../../src-shared/routine.ts';
import type { Run } from '../../src-shared/run.ts';
import { navigate } from '../app/navigation.ts';
import { Empty } from '../design/states.tsx';
import { useItem, useLive, useSorted } from '../protocol/live.ts';
import { newestFirst } from '../protocol/order.ts';
import { WhenLoaded } from '../protocol/WhenLoaded.tsx';
import { DayList } from '../time/DayList.tsx';
import { useViewer } from '../time/viewer.ts';
import { durationOf, reasonOf } from './outcome.ts';
import { DistantRunDetail, RunDetail } from './RunDetail.tsx';
import { runsOf } from './sources.ts';
import { Status } from './Status.tsx';

const ORDER = newestFirst('scheduledFor');
const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

function stepToNeighbour(event: KeyboardEvent<HTMLElement>): void {
  const step = STEPS[event.key];
  if (!step) return;
  event.preventDefault();
  const rows = [...document.querySelectorAll<HTMLElement>('.run-row')];
  const neighbour = rows[rows.indexOf(event.currentTarget) + step];
  neighbour?.focus();
  neighbour?.click();
}

function RunRow({ run, selected }: { run: Run; selected: boolean }): ReactNode {
  const viewer = useViewer();
  const reason = reasonOf(run);
  return (
    <button
      type="button"
      className="run-row"
      aria-current={selected || undefined}
      onKeyDown={stepToNeighbour}
      onClick={() => navigate({ view: 'routine', routineId: run.routineId, runId: run.id })}
    >
      <span className="inline">
        <Status status={run.status} /> <span className="hint grow clip">{durationOf(run)}</span>{' '}
        <span className="soft">{viewer.time(run.scheduledFor)}</span>
      </span>{' '}
      {reason && <span className="run-reason hint clip">{reason}</span>}
    </button>
  );
}

/** With no run chosen, the one under way is shown, or else the newest. */
export function Runs({ routine, runId }: { routine: Routine; runId: string | undefined }): ReactNode {
  const live = useLive(runsOf, routine.id);
  const runs = useSorted(live, ORDER);
  const shownId = runId ?? routine.openRun?.id ?? runs[0]?.id;
  const shown = useItem(live, shownId);
  return (
    <WhenLoaded live={live}>
      {shownId === undefined ? (
        <Empty
          icon={History}
          title="No runs yet"
          text="Every time that comes due is recorded here, whether it ran, failed or was skipped. Run now tries it at once."
        />
      ) : (
        <div className="runs">
          <div className="run-list">
            <DayList label="Runs" items={runs} instantOf={(run) => run.scheduledFor} onEnd={live.load}>
              {(run) => <RunRow run={run} selected={run.id === shownId} />}
            </DayList>
          </div>
          {shown ? <RunDetail run={shown} /> : <DistantRunDetail runId={shownId} />}
        </div>
      )}
    </WhenLoaded>
  );
}
