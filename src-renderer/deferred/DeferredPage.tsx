import { History, Timer, Trash2 } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import type { DeferredAction, Firing } from '../../src-shared/deferred.ts';
import { unwrap } from '../../src-shared/errors.ts';
import { IconButton } from '../design/Button.tsx';
import { Confirm } from '../design/Confirm.tsx';
import { Segments } from '../design/fields.tsx';
import { Page } from '../design/Page.tsx';
import { Empty } from '../design/states.tsx';
import { attempt, call, on } from '../protocol/call.ts';
import { createLive, useSorted } from '../protocol/live.ts';
import { newestFirst, oldestFirst } from '../protocol/order.ts';
import { deferredActions } from '../protocol/records.ts';
import { WhenLoaded } from '../protocol/WhenLoaded.tsx';
import { MadeBy } from '../routines/MadeBy.tsx';
import { Status } from '../runs/Status.tsx';
import { DayList } from '../time/DayList.tsx';
import { onLocalClock } from '../time/format.ts';
import { useViewer } from '../time/viewer.ts';
import './deferred.css';

const FIRINGS_PER_PAGE = 100;
const SOONEST = oldestFirst('at');
const LATEST = newestFirst('firedAt');
const TABS = [
  { id: 'pending', label: 'Pending' },
  { id: 'fired', label: 'Fired' },
] as const;

const firings = createLive<Firing>({
  pageSize: FIRINGS_PER_PAGE,
  listen: (report) => on('schedule.firing', ({ firing }) => report(firing.id, firing)),
  fetch: async (page) => unwrap(await call('schedule.history', page)).firings,
});

interface RowProps {
  item: DeferredAction | Firing;
  at: string;
  note: string | undefined;
  children: ReactNode;
}

function Row({ item, at, note, children }: RowProps): ReactNode {
  const viewer = useViewer();
  return (
    <article className="row deferred-row" aria-label={item.words}>
      <span className="deferred-time soft">{viewer.time(at)}</span>
      <div className="grow">
        <p className="row-title clip" title={item.words}>
          {item.words}
        </p>
        <p className="hint">{note}</p>
      </div>
      <MadeBy botId={item.createdBy} />
      {children}
    </article>
  );
}

function Pending(): ReactNode {
  const pending = useSorted(deferredActions, SOONEST);
  const [doomed, setDoomed] = useState<DeferredAction>();
  return (
    <WhenLoaded live={deferredActions}>
      {pending.length === 0 ? (
        <Empty
          icon={Timer}
          title="Nothing is pending"
          text="When a script or an agent asks for something to happen later, it waits here until its time."
        />
      ) : (
        <DayList label="Pending actions" items={pending} instantOf={(action) => action.at}>
          {(action) => (
            <Row item={action} at={action.at} note={action.repeats ? onLocalClock(action.repeats) : 'Once'}>
              <IconButton icon={Trash2} label="Delete" onPress={() => setDoomed(action)} />
            </Row>
          )}
        </DayList>
      )}
      {doomed && (
        <Confirm
          title="Delete this action?"
          text={doomed.words}
          keep="Keep"
          confirm="Delete"
          onKeep={() => setDoomed(undefined)}
          onConfirm={() => {
            setDoomed(undefined);
            void attempt('schedule.delete', { id: doomed.id });
          }}
        />
      )}
    </WhenLoaded>
  );
}

function Fired(): ReactNode {
  useEffect(() => firings.start(), []);
  const fired = useSorted(firings, LATEST);
  return (
    <WhenLoaded live={firings}>
      {fired.length === 0 ? (
        <Empty
          icon={History}
          title="Nothing has fired yet"
          text="Each action that comes due is listed here, with how it ended."
        />
      ) : (
        <DayList
          label="Fired actions"
          items={fired}
          instantOf={(firing) => firing.firedAt}
          onEnd={firings.load}
        >
          {(firing) => (
            <Row item={firing} at={firing.firedAt} note={firing.detail}>
              <Status status={firing.status} />
            </Row>
          )}
        </DayList>
      )}
    </WhenLoaded>
  );
}

export function DeferredPage(): ReactNode {
  const [tab, setTab] = useState<(typeof TABS)[number]['id']>('pending');
  return (
    <Page
      title="Deferred actions"
      subtitle="What scripts and agents have asked to happen later"
      actions={
        <div>
          <Segments label="Show" options={TABS} value={tab} onChange={setTab} />
        </div>
      }
    >
      {tab === 'pending' ? <Pending /> : <Fired />}
    </Page>
  );
}
