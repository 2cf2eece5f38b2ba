import './controls.css';
import { ChevronsUpDown } from 'lucide-react';
import type { ReactNode } from 'react';
import * as Aria from 'react-aria-components';

interface Captions {
  label: string;
  /** For a field whose place already says what it is; a screen reader still hears the label. */
  hideLabel?: boolean;
  hint?: string;
  error?: string;
}

export function Captioned({
  label,
  hideLabel,
  hint,
  error,
  children,
}: Captions & { children: ReactNode }): ReactNode {
  const caption = <Aria.Label className="label">{label}</Aria.Label>;
  return (
    <>
      {hideLabel ? <Aria.VisuallyHidden>{caption}</Aria.VisuallyHidden> : caption}
      {children}
      {hint && !error && (
        <Aria.Text slot="description" className="hint">
          {hint}
        </Aria.Text>
      )}
      <Aria.FieldError className="field-error">{error}</Aria.FieldError>
    </>
  );
}

interface TextProps extends Captions, Omit<Aria.TextFieldProps, 'children' | 'className'> {
  placeholder?: string;
  multiline?: boolean;
  mono?: boolean;
  className?: string;
}

export function TextField({
  label,
  hideLabel,
  hint,
  error,
  placeholder,
  multiline,
  mono,
  className = '',
  ...props
}: TextProps): ReactNode {
  const Control = multiline ? Aria.TextArea : Aria.Input;
  return (
    <Aria.TextField {...props} className={`field ${className}`} isInvalid={!!error} validationBehavior="aria">
      <Captioned {...{ label, hideLabel, hint, error }}>
        <Control
          className={mono ? 'input mono' : 'input'}
          placeholder={placeholder}
          dir="auto"
          spellCheck={!!multiline && !mono}
        />
      </Captioned>
    </Aria.TextField>
  );
}

interface ChoiceProps<Id extends string> {
  options: readonly { id: Id; label: string }[];
  value: Id | null;
  onChange: (id: Id) => void;
}

function choose<Id extends string>(
  { options, onChange }: ChoiceProps<Id>,
  key: Aria.Key | null | undefined,
): void {
  const option = options.find(({ id }) => id === key);
  if (option) onChange(option.id);
}

export function Select<Id extends string>(
  props: Captions & ChoiceProps<Id> & { isDisabled?: boolean },
): ReactNode {
  return (
    <Aria.Select
      className="field"
      value={props.value}
      onChange={(key) => choose(props, key)}
      isDisabled={props.isDisabled}
      isInvalid={!!props.error}
      validationBehavior="aria"
      placeholder="Choose…"
    >
      <Captioned {...props}>
        <Aria.Button className="input select-button">
          <Aria.SelectValue className="grow clip" />
          <ChevronsUpDown />
        </Aria.Button>
      </Captioned>
      <Aria.Popover className="popover" offset={4}>
        <Aria.ListBox className="options" items={props.options}>
          {({ label }) => (
            <Aria.ListBoxItem className="option" textValue={label}>
              <span className="clip">{label}</span>
            </Aria.ListBoxItem>
          )}
        </Aria.ListBox>
      </Aria.Popover>
    </Aria.Select>
  );
}

export function Segments<Id extends string>(props: ChoiceProps<Id> & { label: string }): ReactNode {
  return (
    <Aria.ToggleButtonGroup
      className="segments"
      aria-label={props.label}
      disallowEmptySelection
      selectedKeys={props.value ? [props.value] : []}
      onSelectionChange={([key]) => choose(props, key)}
    >
      {props.options.map(({ id, label }) => (
        <Aria.ToggleButton key={id} id={id} className="segment">
          {label}
        </Aria.ToggleButton>
      ))}
    </Aria.ToggleButtonGroup>
  );
}

interface SwitchProps extends Omit<Aria.SwitchFieldProps, 'children' | 'className'> {
  children?: string;
  hint?: string;
}

export function Switch({ children, hint, ...props }: SwitchProps): ReactNode {
  return (
    <Aria.SwitchField {...props}>
      <Aria.SwitchButton className="switch">
        <span className="switch-track" />
        {children}
      </Aria.SwitchButton>
      {hint && (
        <Aria.Text slot="description" elementType="p" className="hint switch-hint">
          {hint}
        </Aria.Text>
      )}
    </Aria.SwitchField>
  );
}
