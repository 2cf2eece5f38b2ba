import { messageOf } from '../../src-shared/errors.ts';
import type { Alarm } from '../host/alarm.ts';
import { SECOND } from '../host/durations.ts';
import type { Outgoing } from '../store/shapes.ts';
import { escapeMarkup } from '../host/text.ts';

const TIMEOUT_MS = 10 * SECOND;

export type Post = Pick<Outgoing, 'at' | 'summary' | 'body' | 'place'> & {
  event: Outgoing['event'] | 'test';
};

/** The address is a secret, so `why` never repeats it. */
export interface PostFailure {
  why: string;
  /** The answer says that another try would fare no better. */
  isFinal: boolean;
  /** The header `Retry-After`: seconds, or a date. */
  retryAfter?: string | undefined;
}

/** One try. Resolves with nothing when the post was taken. */
export async function postToWebhook(
  address: string,
  { event, summary, body, place, at }: Post,
  alarm: Pick<Alarm, 'after'>,
  stopped?: AbortSignal,
): Promise<PostFailure | undefined> {
  const timeout = new AbortController();
  const cancelTimeout = alarm.after(TIMEOUT_MS, () =>
    timeout.abort(new Error(`no answer within ${TIMEOUT_MS / SECOND} seconds`)),
  );
  try {
    const url = new URL(address);
    // `fetch` refuses an address with a password in it, which is how a private ntfy is usually given.
    const login =
      url.username || url.password
        ? Buffer.from(decodeURIComponent(`${url.username}:${url.password}`))
        : undefined;
    url.username = url.password = '';
    const { routineId, runId } = place?.view === 'routine' ? place : {};
    const response = await fetch(url, {
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        ...(login && { authorization: `Basic ${login.toString('base64')}` }),
      },
      // Slack reads `text`, and would take `<!channel>` in it for markup.
      body: JSON.stringify({
        event,
        title: summary,
        message: body,
        text: escapeMarkup(`${summary}\n${body}`),
        at,
        routineId,
        runId,
      }),
      // Following one would turn the POST into a GET that carries nothing, and call that success.
      redirect: 'manual',
      signal: AbortSignal.any(stopped ? [timeout.signal, stopped] : [timeout.signal]),
    });
    await response.body?.cancel();
    const { ok, status, headers } = response;
    const isFinal = status < 500 && status !== 408 && status !== 429;
    return ok
      ? undefined
      : {
          why: `It answered with status ${status}.`,
          isFinal,
          retryAfter: headers.get('retry-after') ?? undefined,
        };
  } catch (error) {
    return {
      why: `It could not be reached: ${messageOf(error instanceof Error ? (error.cause ?? error) : error)}.`,
      isFinal: false,
    };
  } finally {
    cancelTimeout();
  }
}
