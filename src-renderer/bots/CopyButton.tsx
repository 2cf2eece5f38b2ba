import { Copy } from 'lucide-react';
import type { ReactNode } from 'react';
import { Refusal } from '../../src-shared/errors.ts';
import { IconButton } from '../design/Button.tsx';
import { showToast } from '../design/Toasts.tsx';

interface Props {
  what: string;
  /** A function, where the text has yet to be fetched. */
  text: string | (() => Promise<string>);
}

export function CopyButton({ what, text }: Props): ReactNode {
  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(typeof text === 'string' ? text : await text());
      showToast({ text: `Copied the ${what}` });
    } catch (error) {
      const why =
        error instanceof Refusal ? error.message : `The clipboard refused. Select the ${what} and copy it.`;
      showToast({ text: why, failed: true });
    }
  }
  return <IconButton icon={Copy} label={`Copy ${what}`} onPress={copy} />;
}
