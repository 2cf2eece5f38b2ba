import { Archive, Copy, Pencil, SkipForward } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Routine } from '../../src-shared/routine.ts';
import { navigate } from '../app/navigation.ts';
import { ActionMenu } from '../design/ActionMenu.tsx';
import { Switch } from '../design/fields.tsx';
import { attempt } from '../protocol/attempt.ts';
import { archiveRoutine, toggleSkipNext } from './actions.ts';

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
  const skip = {
    label: routine.skipNext ? 'Don’t skip the next one' : 'Skip the next one',
    icon: SkipForward,
    run: () => toggleSkipNext(routine),
  };
  return (
    <ActionMenu
      label={`More for ${routine.name}`}
      actions={[
        { label: 'Edit', icon: Pencil, run: () => navigate({ view: 'edit-routine', routineId: routine.id }) },
        { label: 'Duplicate', icon: Copy, run: () => navigate({ view: 'new-routine', copyOf: routine.id }) },
        ...(routine.nextRunAt ? [skip] : []),
        { label: 'Archive', icon: Archive, run: () => archiveRoutine(routine) },
      ]}
    />
  );
}
