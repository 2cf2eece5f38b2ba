import type { ReactNode } from 'react';
import { Choices } from '../../design/Choices.tsx';
import { Callout } from '../../design/states.tsx';
import { LEVELS } from '../../permissions/levels.ts';
import type { SectionProps } from './section.ts';

const OPTIONS = (['ask', 'read_only', 'allow_all'] as const).map((id) => ({ id, ...LEVELS[id] }));

export function Permissions({ form, onChange }: SectionProps): ReactNode {
  const { limit } = LEVELS[form.permissions];
  return (
    <div className="field">
      <Choices
        label="Permissions"
        options={OPTIONS}
        value={form.permissions}
        onChange={(permissions) => onChange({ permissions })}
      />
      <div aria-live="polite">
        {form.permissions === 'allow_all' ? (
          <Callout tone="warn">{limit}</Callout>
        ) : (
          <p className="hint">{limit}</p>
        )}
      </div>
    </div>
  );
}
