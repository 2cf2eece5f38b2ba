import { readMailServer } from '../../../src-shared/channel-kinds.ts';
import type { Mail } from '../../host/ports.ts';
import { escapeMarkup, notificationText, shorten } from '../../host/text.ts';
import { fileNote, filesOf, leadOf, previewOf, printable, titleOf } from './layout.ts';
import { markdownAsHtml } from './markdown.ts';
import type { Destination, Part, Post } from './post.ts';

/** About where Gmail folds a mail away. */
const MOST_BODY_CHARS = 100_000;
/** In base64 this is under the 10 MB that Postfix takes by default. */
const FILE_BYTES = 7_000_000;
const REASON_CHARS = 300;

const STYLE =
  'table{border-collapse:collapse}th,td{border:1px solid #ccc;padding:4px 8px}pre{white-space:pre-wrap}';

const FIXES: Record<number, string> = {
  530: ' Give a user and a password in the server’s address.',
  534: ' It needs an app password.',
  535: ' Check the user and the password. Many providers need an app password.',
};

function paragraph(text: string): string {
  return text && `<p style="white-space:pre-wrap">${escapeMarkup(text).replaceAll('\n', '<br>')}</p>\n`;
}

function bodyOf(post: Post, note = ''): Pick<Mail, 'text' | 'html'> {
  const output = printable(post.output?.text ?? '').trimEnd();
  const lead = leadOf(post) || (output || note ? '' : titleOf(post));
  const formatted =
    post.output?.as === 'terminal'
      ? output && `<pre>\n${escapeMarkup(output)}</pre>\n`
      : ((post.output?.as === 'markdown' ? markdownAsHtml(output) : undefined) ?? paragraph(output));
  const body = paragraph(lead) + formatted + paragraph(note);
  return {
    text: `${[lead, output, note].filter(Boolean).join('\n\n')}\n`,
    html: `<!doctype html>\n<html><head><meta charset="utf-8"><style>${STYLE}</style></head><body>\n${body}</body></html>\n`,
  };
}

export function emailParts(
  { smtpUrl, from, to }: Extract<Destination, { kind: 'email' }>,
  post: Post,
): Part[] {
  const subject = titleOf(post);
  if ((post.output?.text.length ?? 0) <= MOST_BODY_CHARS)
    return [partOf(smtpUrl, { from, to, subject, ...bodyOf(post) })];
  return filesOf(post, FILE_BYTES).map((file, index, files) =>
    partOf(smtpUrl, {
      from,
      to,
      subject: files.length > 1 ? `${subject} (${index + 1}/${files.length})` : subject,
      ...bodyOf(previewOf(post, index > 0 ? 0 : undefined), fileNote(index, files)),
      attachments: [file],
    }),
  );
}

function partOf(smtpUrl: string, mail: Mail): Part {
  const texts = [mail.text, mail.html, mail.attachments?.[0]?.content];
  return {
    bytes: texts.reduce((sum, text = '') => sum + Buffer.byteLength(text), 0),
    async send(network, signal) {
      const server = readMailServer(smtpUrl);
      if (!server)
        return {
          sent: false,
          isFinal: true,
          words: 'The mail server’s address cannot be read. Give it again.',
        };
      const reply = await network.mail(server, mail, signal);
      const masked = server.password ? reply.words.replaceAll(server.password, '…') : reply.words;
      const said = shorten(notificationText(masked).replaceAll(/\s+/g, ' '), REASON_CHARS).replace(/\.$/, '');
      const words = `It answered ${said}.${FIXES[reply.code] ?? ''}`;
      return reply.code < 300 ? { sent: true, words } : { sent: false, words, isFinal: reply.code >= 500 };
    },
  };
}
