import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Notice } from '../../src-shared/notice.ts';
import { navigate } from '../app/navigation.ts';
import { Button, IconButton } from '../design/Button.tsx';
import { Callout } from '../design/states.tsx';
import { LeftoverDrafts } from '../drafts/prompts.tsx';
import { attempt } from '../protocol/call.ts';
import { useSorted } from '../protocol/live.ts';
import { newestFirst } from '../protocol/order.ts';
import { notices, useStorageFault } from '../protocol/records.ts';
import { declineStartAtLogin, setStartAtLogin, useLoginState } from '../settings/start-at-login.ts';
import { counted } from '../time/format.ts';

/** The rest appear as these are dismissed. */
const SHOWN_NOTICES = 3;
const ORDER = newestFirst('at');

function NoticeBanner({ notice: { id, summary, body, place } }: { notice: Notice }): ReactNode {
  return (
    <Callout
      tone="warn"
      actions={
        <>
          {place && <Button onPress={() => navigate(place)}>Show</Button>}
          <IconButton icon={X} label="Dismiss" onPress={() => attempt('notices.dismiss', { id })} />
        </>
      }
    >
      <strong>{summary}</strong>
      <p className="verbatim">{body}</p>
    </Callout>
  );
}

export function Banners(): ReactNode {
  const fault = useStorageFault();
  const raised = useSorted(notices, ORDER);
  const offering = useLoginState((state) => state.offering);
  return (
    <div className="banners" aria-live="polite">
      {fault && (
        <Callout tone="bad" role="alert">
          <strong>Nothing can be saved just now</strong>
          <p>{fault}</p>
        </Callout>
      )}
      {raised.slice(0, SHOWN_NOTICES).map((notice) => (
        <NoticeBanner key={notice.id} notice={notice} />
      ))}
      {raised.length > SHOWN_NOTICES && (
        <p className="hint">And {counted(raised.length - SHOWN_NOTICES, 'older notice')}.</p>
      )}
      <LeftoverDrafts />
      {offering && (
        <Callout
          tone="info"
          actions={
            <>
              <Button onPress={() => setStartAtLogin(true)}>Start at login</Button>
              <Button look="quiet" onPress={declineStartAtLogin}>
                No thanks
              </Button>
            </>
          }
        >
          Routines run only while the app does. Start it in the tray when you log in?
        </Callout>
      )}
    </div>
  );
}
