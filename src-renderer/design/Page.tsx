import './surfaces.css';
import { ChevronLeft } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import { IconButton } from './Button.tsx';

interface Props {
  title: string;
  subtitle?: string;
  onBack?: () => void;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, subtitle, onBack, actions, children }: Props): ReactNode {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    // The control that led here is often gone, which would send the keyboard back to the top of the window.
    if (document.activeElement === document.body) heading.current?.focus();
  }, []);
  return (
    <div className="page">
      <header className="page-header">
        {onBack && (
          <div className="back">
            <IconButton icon={ChevronLeft} label="Back" onPress={onBack} />
          </div>
        )}
        <div className="grow">
          <h1 ref={heading} tabIndex={-1} className="clip" title={title}>
            <bdi>{title}</bdi>
          </h1>
          {subtitle && (
            <p className="soft clip" title={subtitle}>
              {subtitle}
            </p>
          )}
        </div>
        {actions}
      </header>
      {children}
    </div>
  );
}
