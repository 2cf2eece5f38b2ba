import { Copy } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from '../design/Button.tsx';
import { showToast } from '../design/Toasts.tsx';

export function CopyButton({ what, text }: { what: string; text: string }): ReactNode {
  function copy(): void {
    navigator.clipboard.writeText(text).then(
      () => showToast({ text: `Copied the ${what}` }),
      () => showToast({ text: `The clipboard refused. Select the ${what} and copy it.`, failed: true }),
    );
  }
  return <IconButton icon={Copy} label={`Copy ${what}`} onPress={copy} />;
}
