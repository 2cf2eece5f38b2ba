import { type ReactNode, useState } from 'react';
import { isError } from '../../src-shared/errors.ts';
import { Button } from '../design/Button.tsx';
import { TextField } from '../design/fields.tsx';
import { RestingButton } from '../design/RestingButton.tsx';
import { setUnsent, useDrafts } from '../drafts/drafts.ts';
import { call } from '../protocol/call.ts';

interface Props {
  runId: string;
  onClose: () => void;
}

export function ReplyBox({ runId, onClose }: Props): ReactNode {
  const text = useDrafts((state) => state.messages[runId] ?? '');
  const [error, setError] = useState<string>();
  const [sending, setSending] = useState(false);

  function close(): void {
    setUnsent(runId, '');
    onClose();
  }

  async function send(): Promise<void> {
    if (sending || !text.trim()) return;
    setSending(true);
    const reply = await call('routines.reply', { runId, text });
    setSending(false);
    if (isError(reply)) return setError(reply.error.message);
    close();
  }

  return (
    <>
      <TextField
        // oxlint-disable-next-line jsx-a11y/no-autofocus -- it takes the place of the button that opened it
        autoFocus
        hideLabel
        multiline
        label="Your reply"
        placeholder="Ask about this run, or say what to change…"
        isReadOnly={sending}
        value={text}
        error={error}
        onChange={(typed) => {
          setUnsent(runId, typed);
          setError(undefined);
        }}
        onKeyDown={(event) => {
          if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
          event.preventDefault();
          void send();
        }}
      />
      <div className="review-buttons">
        <p className="hint grow">The agent goes on where this run ended.</p>
        <Button onPress={close}>Cancel</Button>
        <RestingButton look="primary" resting={sending || !text.trim()} onPress={send}>
          Send
        </RestingButton>
      </div>
    </>
  );
}
