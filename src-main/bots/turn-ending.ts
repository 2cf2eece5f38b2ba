import { durationInWords, SECOND } from '../clock/durations.ts';
import type { StoredMessage } from '../store/state.ts';
import type { MessageEnding } from './conversation.ts';
import type { TurnResult } from './runtimes/runtime.ts';
import type { TurnSoFar } from './turn-log.ts';

/** The waits before the second and third try to deliver a message. */
const BACKOFF_MS = [2 * SECOND, 6 * SECOND];

export type StopCause = 'cancelled' | 'timeout' | 'app_stopped';

export type AfterTurn = { ending: MessageEnding } | { retryInMs: number; detail: string };

export function stoppedBy(cause: StopCause, message: StoredMessage): MessageEnding {
  switch (cause) {
    case 'cancelled':
      return { status: 'cancelled', detail: 'Cancelled while it was running.' };
    case 'timeout': {
      const limit = durationInWords(message.turn.timeoutSeconds * SECOND);
      return { status: 'failed', reason: cause, detail: `Stopped at its time limit of ${limit}.` };
    }
    case 'app_stopped': {
      const detail =
        'Routines stopped while this was running. It was not run again, since part of it may be done.';
      return { status: 'failed', reason: cause, detail };
    }
  }
}

/** A turn that was told to stop ends for that cause, whatever its runtime made of being stopped. */
export function afterTurn(
  message: StoredMessage,
  result: TurnResult,
  stop: StopCause | undefined,
  shown: TurnSoFar,
): AfterTurn {
  if (stop) return { ending: { ...shown, ...stoppedBy(stop, message) } };
  if (result.status === 'done' && shown.denied) {
    return {
      ending: {
        ...shown,
        status: 'failed',
        reason: 'denied',
        detail: `It was not allowed to: ${shown.denied.join('; ')}.`,
      },
    };
  }
  if (result.status !== 'not_started') return { ending: { ...shown, ...result } };
  const retryInMs = BACKOFF_MS[message.tries - 1];
  return retryInMs === undefined
    ? {
        ending: {
          status: 'dead',
          detail: `Could not be delivered in ${message.tries} tries. ${result.detail}`,
        },
      }
    : { retryInMs, detail: `Could not start, and will be tried again. ${result.detail}` };
}
