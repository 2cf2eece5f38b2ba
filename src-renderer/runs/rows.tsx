import { ChevronRight } from 'lucide-react';
import { type KeyboardEvent, memo, type ReactNode, useEffect, useState } from 'react';
import type { Run } from '../../src-shared/run.ts';
import { navigate } from '../app/navigation.ts';
import { Button } from '../design/Button.tsx';
import { LANGUAGE } from '../time/locale.ts';
import { useViewer } from '../time/viewer.ts';
import type { Fold } from './folding.ts';
import { durationOf, noteOf } from './outcome.ts';
import { Status } from './Status.tsx';

const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };
/** Quiet runs fold away and leave the end of the list in sight, which would otherwise load all of history. */
const RUNS_UNASKED = 5000;

function stepToNeighbour(event: KeyboardEvent<HTMLElement>): void {
  const step = STEPS[event.key];
  if (!step) return;
  event.preventDefault();
  const rows = [...document.querySelectorAll<HTMLElement>('.run-row')];
  const neighbour = rows[rows.indexOf(event.currentTarget) + step];
  neighbour?.focus();
  if (!neighbour?.hasAttribute('aria-expanded')) neighbour?.click();
}

interface RunProps {
  run: Run;
  folded: boolean;
  selected: boolean;
}

export const RunRow = memo(function RunRow({ run, folded, selected }: RunProps): ReactNode {
  const viewer = useViewer();
  const note = noteOf(run, viewer);
  return (
    <button
      type="button"
      className={folded ? 'run-row folded' : 'run-row'}
      aria-current={selected || undefined}
      onKeyDown={stepToNeighbour}
      onClick={() => navigate({ view: 'routine', routineId: run.routineId, runId: run.id })}
    >
      <span className="inline">
        <Status status={run.status} /> <span className="hint grow clip">{durationOf(run)}</span>{' '}
        <span className="soft">{viewer.time(run.scheduledFor)}</span>
      </span>{' '}
      {note && <span className="run-reason hint clip">{note}</span>}
    </button>
  );
});

interface FoldProps {
  fold: Fold;
  /** Older pages may add to it. */
  unfinished: boolean;
  selected: boolean;
  onToggle: () => void;
}

export function FoldRow({ fold: { runs, at, open }, unfinished, selected, onToggle }: FoldProps): ReactNode {
  const viewer = useViewer();
  const since = runs.at(-1)?.scheduledFor ?? at;
  return (
    <button
      type="button"
      className="run-row fold"
      aria-expanded={open}
      aria-current={selected || undefined}
      onKeyDown={stepToNeighbour}
      onClick={onToggle}
    >
      <span className="inline">
        <span className="status soft grow">
          <ChevronRight />
          {runs.length.toLocaleString(LANGUAGE)}
          {unfinished && '+'} quiet runs
        </span>{' '}
        <span className="soft">{viewer.time(at)}</span>
      </span>{' '}
      <span className="run-reason hint clip">
        Since {viewer.day(since) === viewer.day(at) ? viewer.time(since) : viewer.dayAndTime(since)}
      </span>
    </button>
  );
}

/** The list's last row, which is drawn only when it is nearly in sight. */
export function OlderRuns({ loaded, onLoad }: { loaded: number; onLoad: () => void }): ReactNode {
  const [limit, setLimit] = useState(loaded + RUNS_UNASKED);
  useEffect(() => {
    if (loaded < limit) onLoad();
  }, [loaded, limit, onLoad]);
  return (
    <div className="older-runs">
      <Button look="quiet" onPress={() => setLimit(loaded + RUNS_UNASKED)}>
        {loaded < limit ? 'Loading…' : 'Show older runs'}
      </Button>
    </div>
  );
}
