/** One word of a command, as far as its text tells what the program will be given. */
import type { Word as ParsedWord, WordPart } from 'unbash';

export interface Word {
  /** As it is written. */
  text: string;
  /** Absent when only the running shell knows, as with a variable, a substitution or a wildcard. */
  value?: string;
  /** The `~` that its value begins with stands for the home folder. */
  isInHome?: boolean;
}

/** Its message completes "A rule cannot name …". */
export class NotUnderstood extends Error {}

const VARIABLE = /^\$([A-Za-z_]\w*|\{[A-Za-z_]\w*\}|\?)$/;
/** Plain text to bash, and an expansion to zsh, such as `$~x`. */
const STRAY_DOLLAR = /\$[^\s/|)]/;
/** `~user`, zsh's `=program`, `a=~/b`, and braces that the parser took for text. */
const EXPANDS = /^~[^/]|^=.|[=:]~|\{.*(,|\.\.)/s;

function withoutEscapes(text: string): string {
  return text.replaceAll(/\\./gs, '_');
}

/** Only what bash, dash and zsh all read alike. */
function requireUnderstood(parts: readonly WordPart[]): void {
  for (const [index, part] of parts.entries()) {
    switch (part.type) {
      case 'SingleQuoted':
      case 'CommandExpansion':
      case 'ProcessSubstitution':
        break;
      case 'Literal':
        if (STRAY_DOLLAR.test(withoutEscapes(part.text))) throw new NotUnderstood(`“${part.text}”`);
        break;
      case 'DoubleQuoted':
        requireUnderstood(part.parts);
        break;
      case 'Glob':
      case 'BraceExpansion':
        if (/[\s$`'"\\()<>;&|]/.test(part.text)) throw new NotUnderstood(`“${part.text}”`);
        break;
      case 'SimpleExpansion':
      case 'ParameterExpansion': {
        // zsh evaluates a subscript, even a quoted one, and applies a modifier.
        const next = parts[index + 1]?.text ?? '';
        if (!VARIABLE.test(part.text) || /^[[:]/.test(next)) throw new NotUnderstood(`“${part.text}”`);
        break;
      }
      default:
        throw new NotUnderstood(`“${part.text}”`);
    }
  }
}

function isFixed(part: WordPart): boolean {
  if (part.type === 'DoubleQuoted') return part.parts.every(isFixed);
  return part.type === 'Literal' || part.type === 'SingleQuoted';
}

/** The caller reads the scripts of its substitutions. */
export function readWord({ text, value, pos, end, parts: given }: ParsedWord): Word {
  const parts = given ?? [{ type: 'Literal', text, value, pos, end }];
  requireUnderstood(parts);
  const unquoted = parts.map((part) => (part.type === 'Literal' ? withoutEscapes(part.text) : '_')).join('');
  // The parser takes some of these into a word, as in `<<<=(a)`, where zsh runs `a`.
  if (/[ \t\n()<>;&|`'"]/.test(unquoted)) throw new NotUnderstood(`“${text}”`);
  if (!parts.every(isFixed) || EXPANDS.test(unquoted) || /\$.|[*?]|\[.*\]/s.test(unquoted)) return { text };
  return { text, value, isInHome: unquoted.startsWith('~') };
}

export function quoted(value: string): string {
  return /^[\w./@%+,:-][\w./@%+,:=-]*$/.test(value) ? value : `'${value.replaceAll("'", "'\\''")}'`;
}
