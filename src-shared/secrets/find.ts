import {
  AROUND_A_SECRET,
  BEFORE_A_SECRET,
  CRONTAB_MARK,
  isHarmless,
  isJumble,
  isPlainSetting,
  KNOWN_TOKEN,
  looksLikePassword,
  looksRandom,
  namesSecret,
  PASSWORD_OPTIONS,
} from './looks.ts';
import { type Place, placesIn, unquoted } from './quoting.ts';

export interface Secret {
  start: number;
  end: number;
  /** The variable that is set to it. */
  name?: string;
  /** Present where a shell would read `name=` and this word, quotes and all, as setting the variable to fixed text. */
  word?: { start: number; end: number };
  inComment: boolean;
}

type Span = Omit<Secret, 'inComment'>;

interface Text {
  text: string;
  placeAt: (index: number) => Place;
}

interface Value {
  /** Without the quotes around it. */
  start: number;
  end: number;
  written: string;
  content: string;
  isQuoted: boolean;
}

/** How far before an option its program is looked for. */
const COMMAND_CHARS = 500;

/** As short as `a:b@c`. */
const SHORTEST_WITH_A_SECRET = 5;

const STRING = String.raw`'[^']*'|"(?:[^"\\]|\\.)*"`;
const INNER_WORD = String.raw`(?:[^\s'"\x60;&\\]|\\[^\s"]|[;&](?![\s&'"]|[\w ]{1,30}=))+`;
const WORD = String.raw`(?:${STRING})(?=[,}\]])|(?:${STRING})(?:'[^'\n]*'|"[^"\n]*"|\\.|[^\s;&|()<>'"\x60\\]+){0,50}|(?:'[^'\n]*'(?!\w{2})|"[^"\n]*"|\\.|[^\s;&|()<>'"\x60\\]+){1,50}|['"].+`;
const VALUE_WITHIN: Record<Place['within'], RegExp> = {
  '': new RegExp(WORD, 'y'),
  '#': new RegExp(WORD, 'y'),
  "'": new RegExp(String.raw`'\\''[^']*'\\''|"[^"\n]*"|${INNER_WORD}`, 'y'),
  '"': new RegExp(String.raw`\\"[^"\n]*\\"|'[^'\n]*'|${INNER_WORD}`, 'y'),
};

/** A name, and what joins it to a value: `a=`, `${a:-`, `"a": `, `a = `, `--a ` or `a is `. */
const NAMED =
  /(?<![\w-])([\w-]{1,100})(?:(=(?!=)|:[-=])|(\\?["']?\]?[ \t]*(?::|=>?)[ \t]*)|[ \t]+(?:is:?[ \t]+)?)/g;

function valueAt({ text, placeAt }: Text, index: number): Value | undefined {
  if (/^"?(?:\$[({]|`)/.test(text.slice(index, index + 3))) return undefined;
  const pattern = VALUE_WITHIN[placeAt(index).within];
  pattern.lastIndex = index;
  const written = pattern.exec(text)?.[0];
  if (!written) return undefined;
  const quote = /^('\\''|\\"|['"]).*\1$/s.exec(written)?.[1] ?? '';
  const [start, end] = [index + quote.length, index + written.length - quote.length];
  return { start, end, written, content: text.slice(start, end), isQuoted: quote !== '' };
}

/** What comes from a variable, a command or a file is no secret itself. */
function isFetched({ text, placeAt }: Text, { start, end }: Span): boolean {
  const content = text.slice(start, end);
  // In single quotes a $ is often part of a password, and at times meant for a shell further on.
  const reference =
    placeAt(start).within === "'"
      ? /^(?:\$[{(]|\$[A-Z_]+\b|\{\{)/
      : /^(?:\$[{(]|\$(?:env:)?\w+(?:$|[\s/$:"])|\{\{?\w|%\w+%|`)/;
  return reference.test(content);
}

function valueFound(source: Text, index: number): Value | undefined {
  const value = valueAt(source, index);
  return value && value.content !== '' && !isFetched(source, value) ? value : undefined;
}

function startsWord(text: string, index: number): boolean {
  return /^[\s;&|(]?$/.test(text.charAt(index - 1)) && (text[index - 2] !== '\\' || text[index - 1] === '\n');
}

function isAloneOnItsLine(text: string, start: number, end: number): boolean {
  return (
    /(?:^|\n)[ \t]*$/.test(text.slice(Math.max(0, start - 40), start)) &&
    (text[end] === '\n' || (end === text.length && text.lastIndexOf('\n', start) >= 0))
  );
}

/** Prose also says "the token is" and "password:", so the looser the join, the more the value must look the part. */
function isNamedSecret({ text, placeAt }: Text, found: RegExpExecArray, value: Value): boolean {
  const [lead, name = '', tight, loose] = found;
  const { content, isQuoted, end } = value;
  if (isHarmless(content) || (!isQuoted && /^[([]|^[\w.]+\[/.test(text[end] === '(' ? '(' : content)))
    return false;
  const looksThePart = looksLikePassword(content);
  if (namesSecret(name) === 'perhaps') {
    const isApiKey = /api $/i.test(text.slice(Math.max(0, found.index - 4), found.index));
    return looksThePart && (isApiKey || (tight !== undefined && content.length >= 12));
  }
  if (tight) return true;
  if (loose) {
    const isHeader = name.includes('-') && placeAt(found.index).within !== '';
    return looksThePart || isQuoted || isHeader || isAloneOnItsLine(text, found.index, end);
  }
  if (name.startsWith('-')) return !content.startsWith('-');
  return /(?:password|passphrase|token|_key)$/i.test(name) && (looksThePart || (isQuoted && /is/.test(lead)));
}

function* namedSecrets(source: Text, depth: number): Generator<Span> {
  const { text, placeAt } = source;
  const pattern = new RegExp(NAMED);
  for (let found = pattern.exec(text); found; found = pattern.exec(text)) {
    const [, name = '', join] = found;
    const at = pattern.lastIndex;
    const isVariable = join === '=' && /^[a-z_]\w*$/i.test(name);
    const isSetHere = isVariable && startsWord(text, found.index) && placeAt(at).within === '';
    const isSuspect = namesSecret(name) !== 'no';
    const value = isSuspect || (isSetHere && depth === 0) ? valueAt(source, at) : undefined;
    if (!value) continue;
    const wordEnd = at + value.written.length;
    const isFixed = isSetHere && !/[$`]/.test(value.written.replaceAll(/'[^']*'|\\./g, ''));
    const isFromCrontab = isFixed && text.startsWith(` ${CRONTAB_MARK}`, wordEnd);
    const isSecret =
      (isFromCrontab && !isPlainSetting(name, unquoted(value.written))) ||
      (isSuspect && !isFetched(source, value) && isNamedSecret(source, found, value)) ||
      (isFixed && depth === 0 && holdsSecret(name, unquoted(value.written)));
    // Going over the same word again and again would take time that grows with its square.
    if (isSecret || (isSuspect && join === '=' && !value.isQuoted)) pattern.lastIndex = wordEnd;
    if (!isSecret) continue;
    const closesBrace = join?.startsWith(':') ? value.content.indexOf('}') : -1;
    yield {
      start: value.start,
      end: closesBrace < 0 ? value.end : value.start + closesBrace,
      ...(isVariable && { name }),
      ...(isFixed && placeAt(at).isCertain && { word: { start: at, end: wordEnd } }),
    };
  }
}

function holdsSecret(name: string, value: string): boolean {
  if (value.length < SHORTEST_WITH_A_SECRET) return false;
  return isJumble(name, value) || looksRandom(value) || spansIn(sourceOf(value), 1).length > 0;
}

/** The values that follow a pattern. */
function* following(source: Text, before: RegExp, program?: RegExp): Generator<Span> {
  const { text, placeAt } = source;
  let reached = 0;
  for (const { 0: lead, index } of text.matchAll(before)) {
    if (index < reached) continue;
    const commandStart = Math.max(placeAt(index).commandStart, index - COMMAND_CHARS);
    if (program && !program.test(text.slice(commandStart, index))) continue;
    const value = valueFound(source, index + lead.length);
    if (!value) continue;
    reached = value.end;
    yield { start: value.start, end: value.end };
  }
}

function sourceOf(text: string): Text {
  return { text, placeAt: placesIn(text) };
}

function spansIn(source: Text, depth: number): Span[] {
  const { text } = source;
  const whole = ({ 0: token, index }: RegExpExecArray): Span => ({ start: index, end: index + token.length });
  const all = (pattern: RegExp): RegExpExecArray[] =>
    text.search(pattern) < 0 ? [] : [...text.matchAll(pattern)];
  return [
    ...namedSecrets(source, depth),
    ...PASSWORD_OPTIONS.flatMap(([program, before]) =>
      text.search(before) < 0 ? [] : [...following(source, before, program)],
    ),
    ...BEFORE_A_SECRET.flatMap((before) => (text.search(before) < 0 ? [] : [...following(source, before)])),
    ...AROUND_A_SECRET.flatMap(all)
      .map(({ indices }) => ({ start: indices?.[1]?.[0] ?? 0, end: indices?.[1]?.[1] ?? 0 }))
      .filter((span) => !isFetched(source, span) && text.slice(span.start, span.end) !== '…'),
    ...all(KNOWN_TOKEN).map(whole),
    ...all(/[\w+-]{20,}={0,2}/g)
      .filter(([token]) => looksRandom(token))
      .map(whole),
  ];
}

/** What looks like a secret in a script of any language, or in prose. In order, and none overlaps another. */
export function findSecrets(text: string): Secret[] {
  const source = sourceOf(text);
  const secrets: Secret[] = [];
  for (const span of spansIn(source, 0).sort((a, b) => a.start - b.start)) {
    const last = secrets.at(-1);
    if (!last || span.start >= last.end) {
      const { within, isCertain } = source.placeAt(span.start);
      secrets.push({ ...span, inComment: within === '#' && isCertain });
    } else if (span.end > (last.word?.end ?? last.end)) {
      secrets[secrets.length - 1] = { ...last, end: span.end, word: undefined };
    }
  }
  return secrets;
}

export function hasSecret(text: string): boolean {
  return findSecrets(text).length > 0;
}

/** `replace` gives what stands in a secret's place, and may widen that place to the secret's whole word. */
export function replaceSecrets(
  text: string,
  replace: (secret: Secret) => { start: number; end: number; by: string },
): string {
  let [result, reached] = ['', 0];
  for (const { start, end, by } of findSecrets(text).map(replace)) {
    result += text.slice(reached, start) + by;
    reached = end;
  }
  return result + text.slice(reached);
}
