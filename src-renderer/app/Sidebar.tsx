import {
  Archive,
  CalendarDays,
  CirclePlus,
  House,
  type LucideIcon,
  Plus,
  Repeat,
  Search,
  Settings,
  Timer,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { useStore } from 'zustand';
import { KINDS } from '../bots/kinds.ts';
import { IconButton } from '../design/Button.tsx';
import { useSorted } from '../protocol/live.ts';
import { byName } from '../protocol/order.ts';
import { bots, deferredActions } from '../protocol/records.ts';
import { HOME, navigate, ROUTINES, useNavigation, type View } from './navigation.ts';

/** Names the sidebar entry that a view belongs to. */
function sectionOf(view: View): string {
  if (view.view === 'routine' || view.view === 'edit-routine') return 'routines';
  return view.view === 'bot' || view.view === 'edit-bot' ? `bot ${view.botId}` : view.view;
}

interface EntryProps {
  to: View;
  icon: LucideIcon;
  label: string;
  note?: string | number | false;
}

function Entry({ to, icon: Icon, label, note }: EntryProps): ReactNode {
  const current = useNavigation((state) => sectionOf(state.current) === sectionOf(to));
  return (
    <button
      type="button"
      className="entry"
      aria-current={current ? 'page' : undefined}
      onClick={() => navigate(to)}
    >
      <Icon />
      <span className="grow clip" title={label}>
        <bdi>{label}</bdi>
      </span>{' '}
      {!!note && <span className="hint">{note}</span>}
    </button>
  );
}

export function Sidebar(): ReactNode {
  const active = useSorted(bots, byName).filter((bot) => !bot.archived);
  const pending = useStore(deferredActions, ({ items }) => items.size);
  return (
    <nav className="sidebar" aria-label="Sections">
      <div className="sidebar-new">
        <Entry to={{ view: 'new-routine' }} icon={CirclePlus} label="New routine" />
      </div>
      <Entry to={HOME} icon={House} label="Home" />
      <Entry to={{ view: 'calendar' }} icon={CalendarDays} label="Calendar" />
      <Entry to={ROUTINES} icon={Repeat} label="Routines" />
      <Entry to={{ view: 'search' }} icon={Search} label="Search" />
      <Entry to={{ view: 'deferred' }} icon={Timer} label="Deferred actions" note={pending} />
      <div className="sidebar-heading">
        <span className="grow">Bots</span>
        <IconButton icon={Plus} label="New bot" onPress={() => navigate({ view: 'edit-bot' })} />
      </div>
      <div className="scroll">
        {active.map((bot) => (
          <Entry
            key={bot.id}
            to={{ view: 'bot', botId: bot.id }}
            icon={KINDS[bot.runtime.kind].icon}
            label={bot.name}
            note={bot.paused && 'Paused'}
          />
        ))}
      </div>
      <Entry to={{ view: 'archive' }} icon={Archive} label="Archive" />
      <Entry to={{ view: 'settings' }} icon={Settings} label="Settings" />
    </nav>
  );
}
