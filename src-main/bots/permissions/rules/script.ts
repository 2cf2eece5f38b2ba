/** All that a shell command would do. Only what is listed here is understood, and anything else throws. */
import { type Command, forEachChild, parse, type Redirect, type SyntaxNode } from 'unbash';
import { NotUnderstood, readWord, type Word } from './shell-words.ts';

export interface Script {
  /** Each program with its arguments. Its name always has a value. */
  commands: Word[][];
  /** The targets of redirections. Each has a value. */
  files: Word[];
  /** Where a `cd` leads. It has a value. */
  enters?: Word;
}

const MOST_CHARS = 32_000;
const MOST_DEPTH = 60;
/** A control character, or a line that is continued in the middle of a word. */
const ODD_TEXT = /[^\P{Cc}\n\t]|[^ \t]\\\n/u;
const SHELL = /^((\/usr(\/local)?|\/opt\/homebrew)?\/bin\/)?(ba|da|z)?sh$/;
const RUNS_ITS_ARGUMENT = /^(-c|-lc|-cl|-l -c)$/;
/** These run text as code, or change what a later command means, in bash, dash or zsh. */
const SHELLS_OWN = new Set(
  [
    '. source eval exec command builtin trap alias unalias hash rehash enable disable set shopt setopt unsetopt emulate',
    'export declare typeset local readonly integer float private unset let read readarray mapfile getopts getln shift',
    'pushd popd chdir dirs umask ulimit fc r history bind compgen complete jobs wait return break continue bye logout',
    'print pushln autoload functions zmodload zformat zparseopts zstyle vared sched - noglob nocorrect repeat foreach time',
  ].flatMap((names) => names.split(' ')),
);

/** These can be made to set a variable, or to evaluate an argument. */
function isHarmless([name, ...args]: Word[]): boolean {
  const [first] = args;
  switch (name?.value) {
    case 'printf':
      return first?.value !== undefined && /^(?!-)([^%\\]|%[s%]|\\[nt])*$/.test(first.value);
    case 'test':
    case '[':
      return args.every(({ value }) => value !== undefined && !/^-[vtR]$|\[/.test(value));
    case 'exit':
      return args.every(({ value = '' }) => /^\d+$/.test(value));
    default:
      return !SHELLS_OWN.has(name?.value ?? '');
  }
}

class Reader {
  readonly script: Script = { commands: [], files: [] };
  #depth = 0;
  #substitutions = 0;

  read(text: string): void {
    if (text.length > MOST_CHARS) throw new NotUnderstood('a command of this length');
    if (ODD_TEXT.test(text)) throw new NotUnderstood('a control character');
    this.#visit(parse(text));
  }

  readonly #visit = (node: SyntaxNode): void => {
    if (++this.#depth > MOST_DEPTH) throw new NotUnderstood('a command that is nested so deeply');
    this.#take(node);
    this.#depth--;
  };

  #take(node: SyntaxNode): void {
    switch (node.type) {
      case 'Script':
        if (node.errors?.length) throw new NotUnderstood('a command with a mistake in its quotes or syntax');
        return forEachChild(node, this.#visit);
      case 'Pipeline':
        // Where `time` is a program, its options are not the name of a command.
        if (node.prefixes.some(({ type }) => type === 'Time')) throw new NotUnderstood('“time”');
        return node.commands.forEach(this.#visit);
      case 'Statement':
      case 'CompoundList':
      case 'AndOr':
      case 'Subshell':
      case 'BraceGroup':
      case 'If':
      case 'Elif':
      case 'Redirected':
      case 'DoubleQuoted':
        return forEachChild(node, this.#visit);
      case 'Command':
        return this.#command(node);
      case 'Redirect':
        return this.#redirect(node);
      case 'HereString':
      case 'HereDoc':
        return this.#input(node);
      case 'CommandExpansion':
      case 'ProcessSubstitution':
        // Shells differ on where one ends that has a comment in it, or an escape between backticks.
        if (!node.script || /^\$\{|^\$\(\(|^`.*\\|[\s(;|&`]#/s.test(node.text))
          throw new NotUnderstood(`“${node.text}”`);
        this.#substitutions++;
        this.#visit(node.script);
        this.#substitutions--;
        return;
      case 'Word':
        readWord(node);
        return forEachChild(node, this.#visit);
      // `readWord` has passed these.
      case 'Literal':
      case 'SingleQuoted':
      case 'Glob':
      case 'BraceExpansion':
      case 'SimpleExpansion':
      case 'ParameterExpansion':
        return;
      case 'Assignment':
        throw new NotUnderstood('a command that sets a variable');
      default:
        throw new NotUnderstood('a loop, a function, a “case” or a calculation');
    }
  }

  #command(node: Command): void {
    forEachChild(node, this.#visit);
    const parsed = [node.name, ...node.args].filter((each) => each?.type === 'Word');
    const words = parsed.map(readWord);
    const [name, ...args] = words;
    if (!node.name || !name?.value || name.value.startsWith('%'))
      throw new NotUnderstood('a command whose name is not written out');
    // Codex takes `bash -lc` off a script that is quoted in pieces, and leaves the quotes.
    if (args.length === 0 && /[\s;&|<>()$`'"\\]/.test(name.value))
      throw new NotUnderstood('a whole command in quotes');
    // To dash, `a &> file b` is `a &` and then `b`.
    const last = parsed.at(-1)?.pos ?? 0;
    if (node.redirects.some(({ operator, pos }) => operator.startsWith('&') && pos < last))
      throw new NotUnderstood('words after “&>”');
    if (!isHarmless(words)) throw new NotUnderstood(`this use of the shell’s own “${name.value}”`);

    const options = args.slice(0, -1).map(({ value }) => value);
    if (SHELL.test(name.value) && RUNS_ITS_ARGUMENT.test(options.join(' '))) {
      const { value, isInHome } = args.at(-1) ?? {};
      if (value === undefined || isInHome || /^[-+]/.test(value))
        throw new NotUnderstood('a script that is not written out');
      this.read(value);
    } else if (name.value === 'cd') this.#enter(args);
    else this.script.commands.push(words);
  }

  /** A second one would start from wherever the first had led, if that ran. */
  #enter([folder, ...more]: Word[]): void {
    if (!folder?.value || /^[-+]/.test(folder.value) || more.length > 0 || this.script.enters)
      throw new NotUnderstood('a “cd” that is not to one named folder');
    this.script.enters = folder;
  }

  #redirect({ operator, descriptor, target }: Redirect): void {
    if (descriptor && !(descriptor.type === 'FileDescriptor' && descriptor.end - descriptor.pos === 1))
      throw new NotUnderstood('this redirection');
    const file = target && readWord(target);
    if (operator.endsWith('&') && /^(\d|-)$/.test(file?.text ?? '')) return;
    // To zsh, `>! file` writes that file, and `<1-5>` is a pattern.
    if (!file?.value || operator.endsWith('&') || /^!|^\d*-\d*$/.test(file.value))
      throw new NotUnderstood('a redirection to a file that is not written out');
    if (file.value !== '/dev/null') this.script.files.push(file);
  }

  #input(node: Extract<SyntaxNode, { type: 'HereDoc' | 'HereString' }>): void {
    if (node.descriptor) throw new NotUnderstood('this redirection');
    if (node.type === 'HereString') return forEachChild(node, this.#visit);
    const { delimiter, closing, body } = node;
    const isPlain = closing && /^(\w+|'\w+'|"\w+")$/.test(delimiter?.text ?? '');
    // The bash of macOS looks for a substitution's end without regard to a here-document.
    const special = this.#substitutions > 0 ? /[$`\\()'"]/ : delimiter?.quoted ? undefined : /[$`\\]/;
    if (!isPlain || special?.test(body.text)) throw new NotUnderstood('this here-document');
  }
}

/** Throws `NotUnderstood`. */
export function readScript(text: string): Script {
  const reader = new Reader();
  reader.read(text);
  return reader.script;
}
