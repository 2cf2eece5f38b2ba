import './picked.css';
import { Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Menu, MenuItem, MenuTrigger, Popover, Separator } from 'react-aria-components';
import { Button } from './Button.tsx';

interface Props {
  /** What is added, such as "channel". */
  noun: string;
  options: { id: string; label: string; note?: string }[];
  onPick: (id: string) => void;
  onNew: () => void;
}

/** Offers what there is and a new one. With nothing to offer, it goes straight to the new one. */
export function AddMenu({ noun, options, onPick, onNew }: Props): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <MenuTrigger
      isOpen={isOpen}
      onOpenChange={(opens) => (opens && options.length === 0 ? onNew() : setOpen(opens))}
    >
      <Button look="quiet" icon={Plus}>
        Add a {noun}
      </Button>
      <Popover className="popover" placement="bottom start" offset={4}>
        <Menu className="options">
          {options.map(({ id, label, note }) => (
            <MenuItem key={id} className="option" textValue={label} onAction={() => onPick(id)}>
              <span className="grow clip">{label}</span> {note && <span className="hint">{note}</span>}
            </MenuItem>
          ))}
          <Separator className="option-line" />
          <MenuItem className="option" onAction={onNew}>
            {`New ${noun}…`}
          </MenuItem>
        </Menu>
      </Popover>
    </MenuTrigger>
  );
}
