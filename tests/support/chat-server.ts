import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';

export type Chat = 'slack' | 'discord' | 'telegram';

export interface ChatMessage {
  /** The fields of the request. */
  sent: any;
  url: string;
  /** The text in the service's markup. */
  markup: string;
  /** The text as it is read, without blocks' fences and escapes. */
  shown: string;
  /** What of it is in blocks of code. */
  code: string;
  mentions: string[];
  previewsLinks: boolean;
  file?: { name: string; content: string };
}

type Reading = Pick<ChatMessage, 'markup' | 'shown' | 'code' | 'mentions' | 'previewsLinks'>;

export class Refused {
  readonly status: number;
  readonly body: string;
  readonly headers: Record<string, string>;

  constructor(status: number, body: string | object, headers = {}) {
    this.status = status;
    this.body = typeof body === 'string' ? body : JSON.stringify(body);
    this.headers = headers;
  }
}

const TOKEN = '123456:made-for-this-test';
const CHAT_ID = '-1001234';
const PATHS = { slack: '/services/T0/B0/made-for-this-test', discord: '/api/webhooks/1/made-for-this-test' };

const decoded = (text: string) =>
  text.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&quot;', '"').replaceAll('&amp;', '&');

/** Outside and inside of code by turns. The services show a fence that is left open as text, which no post wants. */
function byFences(text: string, refusal: Refused): string[] {
  const pieces = text.split('```');
  if (pieces.length % 2 === 0) throw refusal;
  return pieces;
}

function readSlack({ text, mrkdwn = true, unfurl_links, unfurl_media }: any): Reading {
  if (typeof text !== 'string' || !text.trim()) throw new Refused(400, 'no_text');
  // Slack itself would cut it in two, at any place.
  if (text.length > 4000) throw new Refused(400, 'msg_too_long');
  const linked = text.replaceAll(
    /<((?:https?|mailto):[^<>|]*)(?:\|([^<>]*))?>/g,
    (_, href, label) => label ?? href,
  );
  const mentions = linked.match(/<[!@#][^>]*>|(?<!\w)@(here|channel|everyone)\b/g) ?? [];
  if (mentions.length === 0 && /<|&(?!amp;|lt;|gt;)/.test(linked)) throw new Refused(400, 'invalid_payload');
  const pieces = (mrkdwn ? byFences(linked, new Refused(400, 'invalid_payload')) : [linked]).map(decoded);
  return {
    markup: text,
    shown: pieces.join(''),
    code: pieces.filter((_, at) => at % 2).join(''),
    mentions,
    previewsLinks: unfurl_links !== false || unfurl_media !== false,
  };
}

function readDiscord({ content = '', allowed_mentions, flags = 0 }: any, hasFile: boolean): Reading {
  const invalid = new Refused(400, { message: 'Invalid Form Body', code: 50035 });
  if (!content.trim() && !hasFile)
    throw new Refused(400, { message: 'Cannot send an empty message', code: 50006 });
  if (content.length > 2000) throw invalid;
  const pieces = byFences(content, invalid).map((piece, at) =>
    at % 2
      ? piece.replace(/^[\w+-]*\n/, '')
      : piece.replaceAll(/\\([^a-z\d\s])|<(https?:[^\s>]+)>/gi, '$1$2'),
  );
  return {
    markup: content,
    shown: pieces.join(''),
    code: pieces.filter((_, at) => at % 2).join(''),
    mentions:
      allowed_mentions?.parse?.length === 0 ? [] : (content.match(/<@[!&]?\d+>|@everyone|@here/g) ?? []),
    previewsLinks: (flags & 4) === 0,
  };
}

const badRequest = (words: string) =>
  new Refused(400, { ok: false, error_code: 400, description: `Bad Request: ${words}` });

function readTelegram(sent: any, hasFile: boolean): Reading {
  if (String(sent.chat_id) !== CHAT_ID) throw badRequest('chat not found');
  const markup: string = (hasFile ? sent.caption : sent.text) ?? '';
  const open: string[] = [];
  const mentions: string[] = [];
  let [shown, code, searched, entities, entityBytes] = ['', '', '', 0, 0];
  for (const piece of sent.parse_mode === 'HTML'
    ? markup.split(/(<[^<>]*>)/)
    : [markup.replaceAll('&', '&amp;')]) {
    const [, closes, tag, attribute] =
      /^<(\/?)(b|i|s|a|code|pre|blockquote)(?: (?:href|class)="([^"]*)")?>$/.exec(piece) ?? [];
    const inCode = open.includes('code') || open.includes('pre');
    if (!tag) {
      if (/[<>]|&(?!(amp|lt|gt|quot);)/.test(piece))
        throw badRequest("can't parse entities: Unsupported start tag");
      shown += decoded(piece);
      if (open.includes('pre')) code += decoded(piece);
      searched += inCode ? ' ' : decoded(piece);
    } else if (closes) {
      if (open.pop() !== tag) throw badRequest("can't parse entities: Unmatched end tag");
    } else {
      const inPre = tag === 'code' && open.at(-1) === 'pre';
      const codeInMark = /code|pre/.test(tag) && open.some((outer) => /^[bisa]$/.test(outer));
      if (open.includes(tag) || (inCode && !inPre) || codeInMark)
        throw badRequest("can't parse entities: they cannot contain each other");
      if (attribute?.startsWith('tg://')) mentions.push(attribute);
      open.push(tag);
      entities += inPre ? 0 : 1;
      entityBytes += 12 + Buffer.byteLength(attribute ?? '');
    }
  }
  if (open.length > 0) throw badRequest("can't parse entities: Can't find end tag");
  if (!shown.trim() && !hasFile) throw badRequest('message text is empty');
  if (shown.length > (hasFile ? 1024 : 4096)) throw badRequest('message is too long');
  if (entities > 100 || entityBytes > 9500) throw badRequest('ENTITIES_TOO_LONG');
  mentions.push(...(searched.replaceAll(/https?:\/\/\S+/g, '').match(/(?<!\w)@\w{3,}/g) ?? []));
  return {
    markup,
    shown,
    code,
    mentions,
    previewsLinks: !hasFile && sent.link_preview_options?.is_disabled !== true,
  };
}

/** Stands where Slack, Discord or Telegram would, and refuses what that would refuse or garble. */
export class ChatServer {
  readonly kind: Chat;
  readonly messages: ChatMessage[] = [];
  /** By the number of the request, from 1. */
  readonly refusals = new Map<number, Refused>();
  requests = 0;
  readonly #server = createServer(async (request, response) => {
    const body = await buffer(request);
    const refusal = this.refusals.get(++this.requests);
    try {
      if (refusal) throw refusal;
      this.messages.push(await this.#read(request, body));
      response.end({ slack: 'ok', discord: '{"id":"1"}', telegram: '{"ok":true,"result":{}}' }[this.kind]);
    } catch (error) {
      const {
        status,
        headers,
        body: words,
      } = error instanceof Refused ? error : new Refused(400, String(error));
      response.writeHead(status, headers).end(words);
    }
  });

  constructor(kind: Chat) {
    this.kind = kind;
  }

  static async start(kind: Chat): Promise<ChatServer> {
    const chat = new ChatServer(kind);
    await once(chat.#server.listen(0, '127.0.0.1'), 'listening');
    return chat;
  }

  /** The fields of a channel that leads here. */
  get channel() {
    const origin = `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
    return this.kind === 'telegram'
      ? { kind: this.kind, apiUrl: origin, token: TOKEN, chatId: CHAT_ID }
      : { kind: this.kind, url: origin + PATHS[this.kind] };
  }

  /** What the service says when it is asked to slow down. */
  tooManyRequests(seconds: number): Refused {
    if (this.kind === 'slack') return new Refused(429, 'rate_limited', { 'retry-after': String(seconds) });
    if (this.kind === 'discord')
      return new Refused(429, { message: 'You are being rate limited.', retry_after: seconds - 0.25 });
    return new Refused(429, {
      ok: false,
      description: 'Too Many Requests',
      parameters: { retry_after: seconds },
    });
  }

  async #read({ url = '', headers }: IncomingMessage, body: Buffer): Promise<ChatMessage> {
    const [path] = url.split('?');
    const type = headers['content-type'] ?? '';
    const isForm = type.startsWith('multipart/form-data');
    if (!isForm && type !== 'application/json') throw new Refused(400, 'invalid_payload');
    const fields = isForm
      ? Object.fromEntries(
          await new Response(new Uint8Array(body), { headers: { 'content-type': type } }).formData(),
        )
      : JSON.parse(body.toString());
    const upload: File | undefined = fields[this.kind === 'discord' ? 'files[0]' : 'document'];
    const sent = fields.payload_json ? JSON.parse(fields.payload_json) : fields;
    let reading: Reading;
    if (this.kind === 'slack') {
      if (path !== PATHS.slack) throw new Refused(404, 'no_service');
      reading = readSlack(sent);
    } else if (this.kind === 'discord') {
      if (path !== PATHS.discord) throw new Refused(404, { message: 'Unknown Webhook', code: 10015 });
      if (upload && upload.size > 10 * 2 ** 20)
        throw new Refused(413, { message: 'Request entity too large' });
      reading = readDiscord(sent, Boolean(upload));
    } else {
      if (path !== `/bot${TOKEN}/${upload ? 'sendDocument' : 'sendMessage'}`)
        throw new Refused(401, { ok: false, error_code: 401, description: 'Unauthorized' });
      if (upload && upload.size > 50_000_000)
        throw new Refused(413, { ok: false, description: 'Request Entity Too Large' });
      reading = readTelegram(sent, Boolean(upload));
    }
    if (!reading.markup.isWellFormed() || reading.markup.includes('\0'))
      throw badRequest('text must be encoded in UTF-8');
    const file = upload && { name: upload.name, content: Buffer.from(await upload.bytes()).toString() };
    return { ...reading, sent, url, file };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#server.closeAllConnections();
    await this.#server[Symbol.asyncDispose]();
  }
}
