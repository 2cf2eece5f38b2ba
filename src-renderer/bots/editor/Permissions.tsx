import type { ReactNode } from 'react';
import { Choices } from '../../design/Choices.tsx';
import { Callout } from '../../design/states.tsx';
import { LEVELS } from '../../permissions/levels.ts';
import type { SectionProps } from './section.ts';

const ORDER = ['ask', 'read_only', 'allow_all'] as const;

export function Permissions({ form, onChange }: SectionProps): ReactNode {
  const where = form.sandboxed ? 'sandboxed' : 'unconfined';
  const { limit } = LEVELS[form.permissions][where];
  return (
    <div className="field">
      <Choices
        label="Permissions"
        options={ORDER.map((id) => ({ id, label: LEVELS[id].label, note: LEVELS[id][where].note }))}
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
