import './routines.css';
import { Plus, Repeat, SearchX } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useFilter } from 'react-aria-components';
import { Virtuoso } from 'react-virtuoso';
import { navigate } from '../app/navigation.ts';
import { Button } from '../design/Button.tsx';
import { TextField } from '../design/fields.tsx';
import { Page } from '../design/Page.tsx';
import { Empty } from '../design/states.tsx';
import { useSorted } from '../protocol/live.ts';
import { byName } from '../protocol/order.ts';
import { routines } from '../protocol/records.ts';
import { counted } from '../time/format.ts';
import { RoutineRow } from './RoutineRow.tsx';

export function RoutinesPage(): ReactNode {
  const [filter, setFilter] = useState('');
  const matcher = useFilter({ sensitivity: 'base' });
  const all = useSorted(routines, byName).filter((routine) => !routine.archived);
  const shown = all.filter(({ name }) => matcher.contains(name, filter.trim()));
  const failed = all.filter((routine) => routine.enabled && routine.lastRun?.status === 'failed').length;

  if (all.length === 0) {
    return (
      <Page title="Routines">
        <Empty
          icon={Repeat}
          title="No routines yet"
          text="A routine has a bot do something at set times: run a script every night, or remind you every weekday at 9."
        >
          <Button look="primary" icon={Plus} onPress={() => navigate({ view: 'new-routine' })}>
            Create your first routine
          </Button>
        </Empty>
      </Page>
    );
  }
  return (
    <Page
      title="Routines"
      subtitle={counted(all.length, 'routine') + (failed ? ` · ${failed} failed last time` : '')}
      actions={
        <TextField
          className="routine-filter"
          type="search"
          label="Filter by name"
          hideLabel
          placeholder="Filter by name"
          value={filter}
          onChange={setFilter}
        />
      }
    >
      {shown.length === 0 ? (
        <Empty
          icon={SearchX}
          title="Nothing matches"
          text={`No routine has “${filter.trim()}” in its name.`}
        />
      ) : (
        <>
          <div className="routine-columns hint" aria-hidden>
            <span className="routine-next">Next</span>
            <span className="routine-last">Last result</span>
          </div>
          <Virtuoso
            className="list routine-list"
            // oxlint-disable-next-line jsx-a11y/prefer-tag-over-role -- the list renders its own element
            role="region"
            aria-label="Routines"
            data={shown}
            increaseViewportBy={120}
            computeItemKey={(_, routine) => routine.id}
            itemContent={(_, routine) => <RoutineRow routine={routine} />}
          />
        </>
      )}
    </Page>
  );
}
