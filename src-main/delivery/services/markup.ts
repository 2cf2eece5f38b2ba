/** Writing blocks in a service's markup. */
import { type Block, isBlank, type Span, textOf } from './blocks.ts';

/** Shows nothing, and keeps a service from reading two characters as one sign. */
export const ZERO_WIDTH = '\u200B';

export interface Markup {
  /** Makes text stay text. */
  text(text: string): string;
  code(text: string): string;
  link(label: string, href: string): string;
  marks: Record<'bold' | 'italic' | 'struck', [open: string, close: string]>;
  /** Would these pieces of a line be misread side by side? */
  needsGap?(before: string, after: string): boolean;
  codeBlock(text: string, language: string): string;
  quote(lines: string): string;
  /** Has Markdown's own headings and lists. Others get bold lines and bullets. */
  isMarkdown?: boolean;
}

const LAYERS = ['bold', 'italic', 'struck', 'href', 'code'] as const;

/** Neighbours that share a mark are wrapped once, since `*a**b*` is not read as two. */
function inline(spans: Span[], markup: Markup, depth = 0): string {
  const layer = LAYERS[depth];
  if (!layer) return markup.text(textOf(spans));
  const runs: Span[][] = [];
  for (const span of spans) {
    const run = runs.at(-1);
    if (run && (run[0]?.[layer] || false) === (span[layer] || false)) run.push(span);
    else runs.push([span]);
  }
  const pieces = runs.map((run) => {
    const mark = run[0]?.[layer];
    const text = textOf(run);
    if (!mark || isBlank(text)) return inline(run, markup, depth + 1);
    if (layer === 'code') return markup.code(text);
    if (layer === 'href') return markup.link(text, String(mark));
    // A mark counts only when it touches a word.
    const inner = inline(run, markup, depth + 1);
    const [open, close] = markup.marks[layer];
    const start = inner.length - inner.trimStart().length;
    return inner.slice(0, start) + open + inner.trim() + close + inner.slice(inner.trimEnd().length);
  });
  return pieces
    .map((piece, at) => (markup.needsGap?.(pieces[at - 1] ?? '', piece) ? ZERO_WIDTH + piece : piece))
    .join('');
}

/** Marks end with their line. */
function linesOf(spans: Span[]): Span[][] {
  const lines: Span[][] = [[]];
  for (const span of spans)
    span.text.split('\n').forEach((text, at) => {
      if (at > 0) lines.push([]);
      if (text) lines.at(-1)?.push({ ...span, text });
    });
  return lines;
}

export function write(blocks: Block[], markup: Markup): string {
  /** Where the text of each open item starts. A message that begins deep in a list starts at the margin. */
  let margins: number[] = [];
  const written = blocks.map(({ spans, language, heading, quoted, marker, depth = 0, tight }, index) => {
    const gap = index === 0 ? '' : tight ? '\n' : '\n\n';
    if (language !== undefined) {
      margins = [];
      return gap + markup.codeBlock(textOf(spans), language);
    }
    margins = margins.slice(0, marker ? depth - 1 : depth);
    let start = ' '.repeat(margins.at(-1) ?? 0);
    if (marker) {
      start += `${marker === '-' && !markup.isMarkdown ? '•' : marker} `;
      margins[depth - 1] = start.length;
    }
    const margin = ' '.repeat(start.length);
    // Discord has three sizes.
    const hashes = heading && heading <= 3 && markup.isMarkdown ? `${'#'.repeat(heading)} ` : '';
    const marked = heading && !hashes ? spans.map((span) => ({ ...span, bold: !span.code })) : spans;
    const lines = linesOf(marked).map((line) => hashes + inline(line, markup));
    const text = start + lines.join(`\n${margin}`);
    return gap + (quoted ? markup.quote(text) : text);
  });
  return written.join('');
}

/** For services whose code ends at the first three backticks, however it was opened. */
export function withoutFences(text: string): string {
  return text.replaceAll(/`{3,}/g, (run) => [...run].join(ZERO_WIDTH));
}

export function quotedLines(lines: string): string {
  return `> ${lines.replaceAll('\n', '\n> ')}`;
}

function fenceFor(text: string, shortest: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return '`'.repeat(Math.max(shortest, longest + 1));
}

/** Only what could be misread is escaped, since some of ntfy's apps show the source. */
const MARKDOWN_SIGNS =
  /[\\*`~]|(?<![a-z\d])_|_(?![a-z\d])|\](?=[(:])|<(?=\S)|&(?=#?\w+;)|\|(?=\|)|(?<=\|)\||^ *[#>+=|-](?![a-z\d])|^ *:(?=-)|^ *>|^ *\d+[.)](?!\S)/gi;

function escapeMarkdown(text: string): string {
  return text.replaceAll(MARKDOWN_SIGNS, (found) => `${found.slice(0, -1)}\\${found.slice(-1)}`);
}

export const MARKDOWN: Markup = {
  isMarkdown: true,
  text: escapeMarkdown,
  code(text) {
    const fence = fenceFor(text, 1);
    return fence.length > 1 ? `${fence} ${text} ${fence}` : `\`${text}\``;
  },
  link(label, href) {
    if (label === href) return `<${href}>`;
    const address = href.replaceAll('(', '%28').replaceAll(')', '%29');
    return `[${escapeMarkdown(label).replaceAll(/\[|\](?![(:])/g, '\\$&')}](${address})`;
  },
  marks: { bold: ['**', '**'], italic: ['*', '*'], struck: ['~~', '~~'] },
  // Side by side, these would be an image, a tag or one longer mark.
  needsGap: (before, after) => /!\[|<\S|\*\*|``/.test(before.slice(-1) + after.slice(0, 1)),
  codeBlock: (text, language) => `${fenceFor(text, 3)}${language}\n${text}\n${fenceFor(text, 3)}`,
  quote: quotedLines,
};
