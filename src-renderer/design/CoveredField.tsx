import './covered-field.css';
import { Eye, EyeOff } from 'lucide-react';
import { type ComponentProps, type ReactNode, useState } from 'react';
import { ToggleButton } from 'react-aria-components';
import { TextField } from './fields.tsx';

/** Hides what is typed until it is asked to show it. A password input drops line ends, so several lines are covered by style. */
export function CoveredField(props: ComponentProps<typeof TextField>): ReactNode {
  const [shown, setShown] = useState(false);
  return (
    <div className="covered-field">
      <TextField
        {...props}
        mono
        autoComplete="off"
        type={shown || props.multiline ? undefined : 'password'}
        className={shown ? '' : 'covered'}
      />
      <ToggleButton
        className="button quiet icon"
        aria-label={`Show the ${props.label.toLowerCase()}`}
        isSelected={shown}
        onChange={setShown}
      >
        {shown ? <EyeOff /> : <Eye />}
      </ToggleButton>
    </div>
  );
}
