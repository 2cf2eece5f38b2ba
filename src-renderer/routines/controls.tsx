import { Archive, Copy, Pencil } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Routine } from '../../src-shared/routine.ts';
import { navigate } from '../app/navigation.ts';
import { ActionMenu } from '../design/ActionMenu.tsx';
import { Switch } from '../design/fields.tsx';
import { attempt } from '../protocol/call.ts';
import { archiveRoutine } from './actions.ts';

export function RoutineSwitch({ routine: { id, name, enabled } }: { routine: Routine }): ReactNode {
  return (
    <Switch
      aria-label={`${name} is on`}
      isSelected={enabled}
      onChange={(on) => attempt('routines.setEnabled', { id, enabled: on })}
    />
  );
}

export function RoutineMenu({ routine }: { routine: Routine }): ReactNode {
  return (
    <ActionMenu
      label={`More for ${routine.name}`}
      actions={[
        { label: 'Edit', icon: Pencil, run: () => navigate({ view: 'edit-routine', routineId: routine.id }) },
        { label: 'Duplicate', icon: Copy, run: () => navigate({ view: 'new-routine', copyOf: routine.id }) },
        { label: 'Archive', icon: Archive, run: () => archiveRoutine(routine) },
      ]}
    />
  );
}
