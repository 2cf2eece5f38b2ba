import './controls.css';
import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button as AriaButton, type ButtonProps, Tooltip, TooltipTrigger } from 'react-aria-components';

interface Props extends Omit<ButtonProps, 'children' | 'className'> {
  look?: 'plain' | 'primary' | 'quiet' | 'danger';
  icon?: LucideIcon;
  children: ReactNode;
}

export function Button({ look = 'plain', icon: Icon, children, ...props }: Props): ReactNode {
  return (
    <AriaButton {...props} className={`button ${look}`}>
      {Icon && <Icon />}
      {children}
    </AriaButton>
  );
}

interface IconProps extends Omit<ButtonProps, 'children' | 'className'> {
  icon: LucideIcon;
  label: string;
}

export function IconButton({ icon: Icon, label, ...props }: IconProps): ReactNode {
  return (
    <TooltipTrigger delay={700}>
      <AriaButton aria-label={label} {...props} className="button quiet icon">
        <Icon />
      </AriaButton>
      <Tooltip className="tooltip" offset={6}>
        {label}
      </Tooltip>
    </TooltipTrigger>
  );
}
