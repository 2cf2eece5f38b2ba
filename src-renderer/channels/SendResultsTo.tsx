import { ChevronDown } from 'lucide-react';
import { type ReactNode, useId, useState } from 'react';
import * as Aria from 'react-aria-components';
import { CHANNEL_KINDS } from '../../src-shared/channel-kinds.ts';
import type { OwnerEvent } from '../../src-shared/channel.ts';
import type { Routine } from '../../src-shared/routine.ts';
import { AddMenu } from '../design/AddMenu.tsx';
import { Tick } from '../design/Checks.tsx';
import { useItem, useSorted } from '../protocol/live.ts';
import { byName } from '../protocol/order.ts';
import { channels } from '../protocol/records.ts';
import { ChannelDialog } from './ChannelDialog.tsx';
import { EVENT_OPTIONS, eventWords } from './events.ts';

type Deliver = Routine['deliver'];

interface ChosenProps {
  chosen: Deliver[number];
  onEvents: (on: OwnerEvent[]) => void;
  onRemove: () => void;
}

function Chosen({ chosen: { channelId, on }, onEvents, onRemove }: ChosenProps): ReactNode {
  const channel = useItem(channels, channelId);
  return (
    <Aria.MenuTrigger>
      <Aria.Button className={channel ? 'picked-chip' : 'picked-chip missing'}>
        <bdi className="row-title clip">{channel?.name ?? 'A deleted channel'}</bdi>{' '}
        <span className="small clip">{eventWords(on)}</span>
        <ChevronDown />
      </Aria.Button>
      <Aria.Popover className="popover" placement="bottom start" offset={4}>
        <Aria.Menu className="options">
          <Aria.MenuSection
            aria-label="What it gets"
            selectionMode="multiple"
            disallowEmptySelection
            shouldCloseOnSelect={false}
            selectedKeys={on}
            onSelectionChange={(keys) =>
              onEvents(EVENT_OPTIONS.map(({ id }) => id).filter((id) => keys === 'all' || keys.has(id)))
            }
          >
            {EVENT_OPTIONS.map(({ id, label }) => (
              <Aria.MenuItem key={id} id={id} className="option" textValue={label}>
                <Tick />
                {label}
              </Aria.MenuItem>
            ))}
          </Aria.MenuSection>
          <Aria.Separator className="option-line" />
          <Aria.MenuItem className="option" onAction={onRemove}>
            Remove
          </Aria.MenuItem>
        </Aria.Menu>
      </Aria.Popover>
    </Aria.MenuTrigger>
  );
}

interface Props {
  value: Deliver;
  error: string | undefined;
  onChange: (deliver: Deliver) => void;
}

export function SendResultsTo({ value, error, onChange }: Props): ReactNode {
  const labelId = useId();
  const [adding, setAdding] = useState(false);
  const others = useSorted(channels, byName).filter(
    ({ id }) => !value.some(({ channelId }) => channelId === id),
  );
  const choose = (channelId: string): void => onChange([...value, { channelId, on: ['result', 'failed'] }]);
  return (
    <fieldset className="field" aria-labelledby={labelId} data-invalid={error ? true : undefined}>
      <div className="picked">
        <span id={labelId} className="label">
          Send results to
        </span>
        {value.map((chosen, index) => (
          <Chosen
            key={chosen.channelId}
            chosen={chosen}
            onEvents={(on) => onChange(value.with(index, { ...chosen, on }))}
            onRemove={() => onChange(value.toSpliced(index, 1))}
          />
        ))}
        <AddMenu
          noun="channel"
          options={others.map(({ id, name, kind }) => ({ id, label: name, note: CHANNEL_KINDS[kind].words }))}
          onPick={choose}
          onNew={() => setAdding(true)}
        />
      </div>
      {error && (
        <p className="field-error" role="alert">
          {error}
        </p>
      )}
      {adding && <ChannelDialog onSaved={({ id }) => choose(id)} onClose={() => setAdding(false)} />}
    </fieldset>
  );
}
