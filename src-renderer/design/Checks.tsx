import './checks.css';
import { Check } from 'lucide-react';
import type { ReactNode } from 'react';
import { CheckboxButton, CheckboxField, CheckboxGroup } from 'react-aria-components';
import { Captioned } from './fields.tsx';

interface Props<Id extends string> {
  label: string;
  hint?: string;
  options: readonly { id: Id; label: string }[];
  value: Id[];
  onChange: (ids: Id[]) => void;
}

export function Tick(): ReactNode {
  return (
    <span className="tick">
      <Check />
    </span>
  );
}

/** Any of a few options, given back in their order. */
export function Checks<Id extends string>({ label, hint, options, value, onChange }: Props<Id>): ReactNode {
  return (
    <CheckboxGroup
      className="field"
      value={value}
      onChange={(chosen) => onChange(options.map(({ id }) => id).filter((id) => chosen.includes(id)))}
    >
      <Captioned label={label} hint={hint}>
        <div className="checks">
          {options.map((option) => (
            <CheckboxField key={option.id} value={option.id}>
              <CheckboxButton className="inline">
                <Tick />
                {option.label}
              </CheckboxButton>
            </CheckboxField>
          ))}
        </div>
      </Captioned>
    </CheckboxGroup>
  );
}
