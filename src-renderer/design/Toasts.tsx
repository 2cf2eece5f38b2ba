import './surfaces.css';
import { CircleAlert, X } from 'lucide-react';
import type { ReactNode } from 'react';
import {
  Text,
  UNSTABLE_Toast as Toast,
  UNSTABLE_ToastContent as ToastContent,
  UNSTABLE_ToastQueue as ToastQueue,
  UNSTABLE_ToastRegion as ToastRegion,
} from 'react-aria-components';
import { Button, IconButton } from './Button.tsx';

const SHOWN_MS = 10_000;

interface Content {
  text: string;
  failed?: boolean;
  undo?: () => unknown;
}

export const toasts = new ToastQueue<Content>({ maxVisibleToasts: 3 });

export function showToast(content: Content): void {
  toasts.add(content, { timeout: SHOWN_MS });
}

export function Toasts(): ReactNode {
  return (
    <ToastRegion queue={toasts} className="toasts">
      {({ toast }) => (
        <Toast toast={toast} className="toast">
          {toast.content.failed && <CircleAlert />}
          <ToastContent>
            <Text slot="title">{toast.content.text}</Text>
          </ToastContent>
          {toast.content.undo && (
            <Button
              onPress={() => {
                toasts.close(toast.key);
                toast.content.undo?.();
              }}
            >
              Undo
            </Button>
          )}
          <IconButton slot="close" icon={X} label="Close" />
        </Toast>
      )}
    </ToastRegion>
  );
}
