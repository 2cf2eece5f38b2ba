import './app.css';
import type { ReactNode } from 'react';
import { ArchivePage } from '../archive/ArchivePage.tsx';
import { BotEditor } from '../bots/BotEditor.tsx';
import { BotPage } from '../bots/BotPage.tsx';
import { DeferredPage } from '../deferred/DeferredPage.tsx';
import { Loaded } from '../design/states.tsx';
import { Toasts } from '../design/Toasts.tsx';
import { DiscardQuestion } from '../drafts/prompts.tsx';
import { RoutineEditor } from '../editor/RoutineEditor.tsx';
import { Banners } from '../notices/Banners.tsx';
import { bots, routines } from '../protocol/records.ts';
import { WhenLoaded } from '../protocol/WhenLoaded.tsx';
import { RoutinePage } from '../routines/RoutinePage.tsx';
import { RoutinesPage } from '../routines/RoutinesPage.tsx';
import { SettingsPage } from '../settings/SettingsPage.tsx';
import { loadViewerZone, useViewerState } from '../time/viewer.ts';
import { useNavigation, type View } from './navigation.ts';
import { PageBoundary } from './PageBoundary.tsx';
import { Sidebar } from './Sidebar.tsx';

function pageFor(view: View): ReactNode {
  switch (view.view) {
    case 'home':
    case 'calendar':
    case 'search':
    case 'routines':
      return <RoutinesPage />;
    case 'routine':
      return <RoutinePage routineId={view.routineId} runId={view.runId} />;
    case 'new-routine':
    case 'edit-routine':
      return <RoutineEditor view={view} />;
    case 'bot':
      return <BotPage botId={view.botId} />;
    case 'edit-bot':
      return <BotEditor view={view} />;
    case 'deferred':
      return <DeferredPage />;
    case 'archive':
      return <ArchivePage />;
    case 'settings':
      return <SettingsPage />;
  }
}

export function App(): ReactNode {
  const view = useNavigation((state) => state.current);
  const zoneLoaded = useViewerState((state) => state.loaded);
  const zoneError = useViewerState((state) => state.error);
  // Choosing another run stays on the same page, with its list where it was.
  const pageKey = JSON.stringify({ ...view, runId: undefined });
  return (
    <div className="app">
      <Sidebar />
      <main className="main">
        <Banners />
        <Loaded loaded={zoneLoaded} error={zoneError} onRetry={loadViewerZone}>
          <WhenLoaded live={bots}>
            <WhenLoaded live={routines}>
              <PageBoundary key={pageKey}>{pageFor(view)}</PageBoundary>
            </WhenLoaded>
          </WhenLoaded>
        </Loaded>
      </main>
      <DiscardQuestion />
      <Toasts />
    </div>
  );
}
