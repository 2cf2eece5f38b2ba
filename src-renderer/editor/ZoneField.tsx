import { ChevronsUpDown } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { Button, ComboBox, Group, Input, ListBox, ListBoxItem, Popover } from 'react-aria-components';
import { isError } from '../../src-shared/errors.ts';
import { Captioned } from '../design/fields.tsx';
import { useReply } from '../protocol/useReply.ts';
import { formatOffset } from '../time/format.ts';
import { searchZones, type Zone, zoneMeant } from './zone-search.ts';

interface Props {
  value: string;
  error: string | undefined;
  onChange: (timeZone: string) => void;
}

export function ZoneField({ value, error, onChange }: Props): ReactNode {
  const reply = useReply('zones.list', {});
  const [searching, setSearching] = useState(false);
  const matches = useMemo(
    () => searchZones(reply && !isError(reply) ? reply.zones : [], value),
    [reply, value],
  );
  // While there are matches to choose from, the text is a search and not yet a mistake.
  const shownError = searching && matches.length > 0 ? undefined : error;

  function endSearch(input: HTMLElement): void {
    setSearching(false);
    const meant = zoneMeant(matches, value);
    if (meant && !input.hasAttribute('aria-activedescendant')) onChange(meant.name);
  }

  return (
    <ComboBox
      className="field"
      allowsCustomValue
      items={matches}
      inputValue={value}
      onInputChange={onChange}
      isInvalid={!!shownError}
      validationBehavior="aria"
    >
      <Captioned label="Time zone" error={shownError}>
        <Group className="input zone">
          <Input
            placeholder="Search for a city"
            spellCheck={false}
            onInput={() => setSearching(true)}
            onBlur={({ currentTarget }) => endSearch(currentTarget)}
            onKeyDown={({ key, currentTarget }) => key === 'Enter' && endSearch(currentTarget)}
            onFocus={(event) => event.target.select()}
          />
          <Button>
            <ChevronsUpDown className="soft" />
          </Button>
        </Group>
      </Captioned>
      <Popover className="popover" offset={4}>
        <ListBox<Zone> className="options">
          {({ name, offsetMinutes }) => (
            <ListBoxItem id={name} textValue={name} className="option">
              <span className="grow clip">{name.replaceAll('_', ' ')}</span>{' '}
              <span className="hint">{formatOffset(offsetMinutes)}</span>
            </ListBoxItem>
          )}
        </ListBox>
      </Popover>
    </ComboBox>
  );
}
