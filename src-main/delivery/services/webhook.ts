import { escapeMarkup } from '../../host/text.ts';
import type { WebRequest } from '../../host/ports.ts';
import type { Part, Post } from './post.ts';

function partOf(request: WebRequest): Part {
  return {
    bytes: Buffer.byteLength(request.body),
    async send(network, signal) {
      const { status, retryAfter } = await network.post(request, signal);
      const words = `It answered with status ${status}.`;
      if (status >= 200 && status < 300) return { sent: true, words };
      return { sent: false, words, isFinal: status < 500 && status !== 408 && status !== 429, retryAfter };
    },
  };
}

export function webhookParts(url: string, { event, title, message, output, at, ids }: Post): Part[] {
  // Slack reads `text`, and would take `<!channel>` in it for markup.
  const text = escapeMarkup(`${title}\n${message}`);
  const body = JSON.stringify({ event, title, message, text, at, ...ids, output: output?.text });
  return [partOf({ url, headers: { 'content-type': 'application/json' }, body })];
}

export function pingParts(address: string, { event, message }: Post): Part[] {
  const url = new URL(address);
  if (event !== 'ping_done')
    url.pathname = url.pathname.replace(/\/*$/, event === 'ping_start' ? '/start' : '/fail');
  return [partOf({ url: url.href, headers: { 'content-type': 'text/plain; charset=utf-8' }, body: message })];
}
