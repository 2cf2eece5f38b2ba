import './surfaces.css';
import { CircleAlert, Info, type LucideIcon, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from './Button.tsx';

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  text: string;
  children?: ReactNode;
}

export function Empty({ icon: Icon, title, text, children }: EmptyProps): ReactNode {
  return (
    <div className="empty">
      <Icon />
      <h2>{title}</h2>
      <p>{text}</p>
      {children}
    </div>
  );
}

const CALLOUT_ICONS = { plain: Info, info: Info, warn: TriangleAlert, bad: CircleAlert };

interface CalloutProps {
  tone: keyof typeof CALLOUT_ICONS;
  role?: 'alert';
  actions?: ReactNode;
  children: ReactNode;
}

export function Callout({ tone, role, actions, children }: CalloutProps): ReactNode {
  const Icon = CALLOUT_ICONS[tone];
  return (
    <div className={`callout ${tone}`} role={role}>
      <Icon />
      <div className="grow">{children}</div>
      {actions}
    </div>
  );
}

interface LoadedProps {
  loaded: boolean;
  error: string | null;
  onRetry: () => void;
  children: ReactNode;
}

/** Stands in for its children until they have loaded. A later failure leaves what did load on show. */
export function Loaded({ loaded, error, onRetry, children }: LoadedProps): ReactNode {
  const retry = <Button onPress={onRetry}>Try again</Button>;
  if (loaded) {
    return (
      <>
        {children}
        {error && (
          <Callout tone="bad" role="alert" actions={retry}>
            {error}
          </Callout>
        )}
      </>
    );
  }
  if (error)
    return (
      <Empty icon={CircleAlert} title="This could not be loaded" text={error}>
        {retry}
      </Empty>
    );
  return <Loading />;
}

export function Loading(): ReactNode {
  return (
    <output className="loading" aria-label="Loading">
      <span />
      <span />
      <span />
      <span />
    </output>
  );
}
