import { Ellipsis, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button, Menu, MenuItem, MenuTrigger, Popover } from 'react-aria-components';

interface Action {
  label: string;
  icon: LucideIcon;
  run: () => unknown;
}

export function ActionMenu({ label, actions }: { label: string; actions: Action[] }): ReactNode {
  return (
    <MenuTrigger>
      <Button className="button quiet icon" aria-label={label}>
        <Ellipsis />
      </Button>
      <Popover className="popover" placement="bottom end" offset={4}>
        <Menu className="options">
          {actions.map(({ label: text, icon: Icon, run }) => (
            <MenuItem key={text} className="option" textValue={text} onAction={run}>
              <Icon className="soft" />
              {text}
            </MenuItem>
          ))}
        </Menu>
      </Popover>
    </MenuTrigger>
  );
}
