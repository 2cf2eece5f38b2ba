import './choices.css';
import type { ReactNode } from 'react';
import { RadioButton, RadioField, RadioGroup, Text } from 'react-aria-components';
import { Captioned } from './fields.tsx';

interface Props<Id extends string> {
  label: string;
  error?: string;
  /** Side by side, for options whose notes are a word or two. */
  tiled?: boolean;
  options: readonly { id: Id; label: string; note: string }[];
  value: Id | null;
  onChange: (id: Id) => void;
}

/** One of a few options that each need a note, all on show. */
export function Choices<Id extends string>({
  label,
  error,
  tiled,
  options,
  value,
  onChange,
}: Props<Id>): ReactNode {
  return (
    <RadioGroup
      className="field"
      value={value}
      onChange={(id) => onChange(id as Id)}
      isInvalid={!!error}
      validationBehavior="aria"
    >
      <Captioned label={label} error={error}>
        <div className={tiled ? 'choices tiled' : 'choices'}>
          {options.map((option) => (
            <RadioField key={option.id} value={option.id} className="choice">
              <RadioButton className="label">{option.label}</RadioButton>
              <Text slot="description" className="hint">
                {option.note}
              </Text>
            </RadioField>
          ))}
        </div>
      </Captioned>
    </RadioGroup>
  );
}
