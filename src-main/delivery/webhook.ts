import { messageOf } from '../../src-shared/errors.ts';
import { within } from '../host/processes/within.ts';
import { MINUTE, SECOND } from '../host/durations.ts';
import type { Context } from '../context.ts';
import { formatInstant } from '../schedule/instants.ts';

const TIMEOUT_MS = 10 * SECOND;
const RETRY_AFTER_MS = [5 * SECOND, 30 * SECOND, 2 * MINUTE];
const MOST_PENDING = 100;
/** Stopping fails the runs that are open, and that news is the last to go out. */
const AT_STOP_MS = 2 * SECOND;

export interface WebhookNotice {
  event: 'failed' | 'recovered' | 'result' | 'needs_you' | 'warning' | 'test';
  summary: string;
  body: string;
  place?: { view: string; routineId?: string; runId?: string | undefined } | undefined;
}

class Rejected extends Error {}

/** Slack reads `text`, and takes these three characters for markup such as `<!channel>`. */
function forSlack(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

/** Carries notices to an owner who is away. The address is a secret, so no message repeats it. */
export class Webhook {
  readonly #context: Context;
  readonly #onGivenUp: (why: string) => void;
  readonly #stopped = new AbortController();
  readonly #posting = new Set<Promise<void>>();
  #pending = 0;

  constructor(context: Context, onGivenUp: (why: string) => void) {
    this.#context = context;
    this.#onGivenUp = onGivenUp;
  }

  send(notice: WebhookNotice): void {
    const { webhookUrl, webhookFailureUrl } = this.#context.live.settings.get();
    const url =
      notice.event === 'failed' || notice.event === 'warning'
        ? (webhookFailureUrl ?? webhookUrl)
        : webhookUrl;
    if (url === null) return;
    if (this.#pending >= MOST_PENDING)
      return this.#onGivenUp(`More than ${MOST_PENDING} notices were waiting for it.`);
    this.#pending++;
    void this.#deliver(url, notice).finally(() => this.#pending--);
  }

  /** One try. Rejects with the cause. */
  async post(
    address: string,
    { event, summary, body, place }: WebhookNotice,
    at = this.#context.clock.now(),
  ): Promise<void> {
    const url = new URL(address);
    // `fetch` refuses an address with a password in it, which is how a private ntfy is usually given.
    const login =
      url.username || url.password
        ? Buffer.from(decodeURIComponent(`${url.username}:${url.password}`))
        : undefined;
    url.username = url.password = '';
    const timeout = new AbortController();
    const cancelTimeout = this.#context.alarm.after(TIMEOUT_MS, () =>
      timeout.abort(new Error(`no answer within ${TIMEOUT_MS / SECOND} seconds`)),
    );
    const text = forSlack(`${summary}\n${body}`);
    const response = await fetch(url, {
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        ...(login && { authorization: `Basic ${login.toString('base64')}` }),
      },
      body: JSON.stringify({
        event,
        title: summary,
        message: body,
        text,
        at: formatInstant(at),
        routineId: place?.routineId,
        runId: place?.runId,
      }),
      // Following one would turn the POST into a GET that carries nothing, and call that success.
      redirect: 'manual',
      signal: AbortSignal.any([timeout.signal, this.#stopped.signal]),
    })
      .catch((error: unknown) => {
        throw new Error(
          `It could not be reached: ${messageOf(error instanceof Error ? (error.cause ?? error) : error)}.`,
        );
      })
      .finally(cancelTimeout);
    await response.body?.cancel();
    if (response.ok) return;
    const mayPass = response.status >= 500 || response.status === 408 || response.status === 429;
    throw new (mayPass ? Error : Rejected)(`It answered with status ${response.status}.`);
  }

  /** Gives the posts that are under way a moment, and drops those that wait for another try. */
  async stop(): Promise<void> {
    await within(AT_STOP_MS, Promise.allSettled(this.#posting));
    this.#stopped.abort();
  }

  async #deliver(url: string, notice: WebhookNotice): Promise<void> {
    const at = this.#context.clock.now();
    for (const wait of [...RETRY_AFTER_MS, undefined]) {
      try {
        const posting = this.post(url, notice, at);
        this.#posting.add(posting);
        return await posting.finally(() => this.#posting.delete(posting));
      } catch (error) {
        if (this.#stopped.signal.aborted) return;
        if (wait === undefined || error instanceof Rejected) return this.#onGivenUp(messageOf(error));
        await new Promise<void>((resolve) => this.#context.alarm.after(wait, resolve));
      }
    }
  }
}
