import {
  type AndOr,
  type Command,
  forEachChild,
  parse,
  type Pipeline,
  type Script,
  type SyntaxNode,
} from 'unbash';

/**
 * `set -e` does not see the early stages of a pipe, a substitution among a command's arguments, or the `cd` of
 * `cd app && make`. And `pipefail` makes `sort big | head -1 && …` false. So calls to the functions of shell-prelude.ts
 * are put into the text, always on the lines that are there, and nothing is taken out.
 */

/** Their exit code 1 is an answer, "no" or "none", and not a failure. */
const QUESTION = /^(\w*grep|rg|pidof|which|type|test|\[|command -v|git grep|jq -\w*e\w*)( |$)/;
/** Their exit code 1 means that they found a difference. */
const COMPARISON = /^(diff|cmp|git diff)( |$)/;
/** Before `&&`, these ask and do no work. So does a command whose output nobody wants. */
const PROBE = /^(true|false|read|hash|ping|nc|mountpoint|kill -0|systemctl is-\S+)( |$)/;
const UNWANTED_OUTPUT = /\s(-q|--quiet)(\s|$)|> ?\/dev\/null/;
/** After `&&`, these show that what came before was a condition. */
const JUMP = /^(exit|return|break|continue)( |$)/;
/** What curl exits with, in place of dying of SIGPIPE, when its reader has had enough. */
const CURL_READER_LEFT = 23;
/** Such a script reads its pipes' codes itself, or sends its functions to a shell that has no prelude. */
const MINDS_ITS_PIPES = /PIPESTATUS|pipestatus|\+o pipefail|\b(declare|typeset|export) -f/;

/** What a failure does here: it stops the script, decides a condition, or is waved through with `|| true`. */
type Place = 'stops' | 'decides' | 'ignored';

export interface Checked {
  text: string;
  /** False when the text is as it was, and `pipefail` has to serve. */
  hasChecks: boolean;
}

function wordsOf({ name, args }: Command): string {
  return [name?.value.replace(/^.*\//s, ''), args[0]?.text].join(' ').trim();
}

function isCalled(pattern: RegExp, node: SyntaxNode | undefined): boolean {
  return node?.type === 'Command' && pattern.test(wordsOf(node));
}

function isQuestion(node: SyntaxNode | undefined): boolean {
  return node?.type === 'TestCommand' || node?.type === 'ArithmeticCommand' || isCalled(QUESTION, node);
}

function contains(node: SyntaxNode, matches: (node: SyntaxNode) => boolean): boolean {
  let found = matches(node);
  forEachChild(node, (child) => void (found ||= contains(child, matches)));
  return found;
}

/** The command whose exit code becomes that of the whole. */
function lastCommandOf(node: SyntaxNode | undefined): SyntaxNode | undefined {
  if (node?.type === 'Statement') return lastCommandOf(node.command);
  const isList = node?.type === 'Script' || node?.type === 'AndOr' || node?.type === 'Pipeline';
  return isList ? lastCommandOf(node.commands.at(-1)) : node;
}

/** The one code besides 0 and SIGPIPE's with which a command has done its work. */
function harmlessCode(node: SyntaxNode | undefined): number {
  if (isQuestion(node) || isCalled(COMPARISON, node)) return 1;
  return isCalled(/^curl( |$)/, node) ? CURL_READER_LEFT : 0;
}

class Checker {
  readonly #text: string;
  readonly #insertions: { at: number; code: string }[] = [];
  readonly #trapsErrors: boolean;
  readonly #allowsFailures: boolean;
  readonly #functions = new Set<string>();
  /** The line of each position. */
  readonly #lines: number[];
  /** The last command, if this is a gate. */
  #answer: SyntaxNode | undefined;

  constructor(text: string) {
    this.#text = text;
    this.#trapsErrors = /\sZ?ERR\b/.test(text);
    this.#allowsFailures = /\bset \+\w*e/.test(text);
    this.#lines = text.split('\n').flatMap((line, index) => Array<number>(line.length + 1).fill(index + 1));
  }

  check(script: Script, isGate: boolean): string {
    if (isGate) this.#markAnswers(script);
    this.#visit(script, 'stops');
    let from = 0;
    const pieces = this.#insertions
      .toSorted((a, b) => a.at - b.at)
      .map(({ at, code }) => this.#text.slice(from, (from = at)) + code);
    return pieces.join('') + this.#text.slice(from);
  }

  #insert(at: number, code: string): void {
    this.#insertions.push({ at, code });
  }

  #lineOf({ pos }: SyntaxNode): number {
    return this.#lines[pos] ?? 0;
  }

  /** Before its last command, only a question may end a gate with "no", and not if the gate meant to read `$?`. */
  #markAnswers({ commands }: Script): void {
    const readsCodes = this.#text.includes('$?');
    for (const statement of commands) {
      const answers = statement === commands.at(-1) || (!readsCodes && contains(statement, isQuestion));
      this.#insert(statement.pos, `_routines_step ${Number(answers)} && :; `);
    }
    this.#answer = commands.at(-1)?.command;
  }

  #visit(node: SyntaxNode, place: Place): void {
    const tested = place === 'ignored' ? place : 'decides';
    const visitChildren = (placeOf: (child: SyntaxNode) => Place = () => place): void =>
      forEachChild(node, (child) => this.#visit(child, placeOf(child)));
    switch (node.type) {
      case 'Script':
        // Inside escaped backticks, positions are not those of the text.
        return node.source === undefined ? visitChildren() : undefined;
      case 'Statement':
        // `$!` must stay the job's own last process.
        if (node.background) return visitChildren(() => 'ignored');
        if (node.command.type === 'ArithmeticCommand' && /\+\+|--|[^=!<>]=[^=]/.test(node.command.body)) {
          // A count that passes through zero is no failure.
          if (place === 'stops') this.#insert(node.command.end, ' || :');
        }
        return visitChildren();
      case 'AndOr': {
        const last = node.commands.at(-1);
        const work = place === 'stops' ? this.#workOf(node) : undefined;
        if (work) this.#insert(work.pos, '{ ');
        const isWaved = node.operators.at(-1) === '||' && isCalled(/^(true|:)$/, last);
        visitChildren((child) => (child === last ? place : isWaved ? 'ignored' : tested));
        return work && this.#insert(node.end, '; _routines_chained; }');
      }
      case 'Function':
        this.#functions.add(node.name.value);
        return visitChildren();
      case 'If':
      case 'Elif':
      case 'While':
        return visitChildren((child) => (child === node.clause ? tested : place));
      case 'Pipeline': {
        const isNegated = node.prefixes.some(({ type }) => type === 'Negation');
        return this.#checkStages(node, place, () => visitChildren(() => (isNegated ? tested : place)));
      }
      case 'Command':
        // An assignment alone exits with its substitution's code, which `set -e` sees.
        if (node.name) return visitChildren();
        return forEachChild(node, (child) => this.#visitAssigned(child, place));
      case 'CommandExpansion':
      case 'ProcessSubstitution':
        if (node.script && place !== 'ignored') this.#checkSubstitution(node.script, node.text, place);
        return visitChildren();
      default:
        return visitChildren();
    }
  }

  #isCondition(node: SyntaxNode): boolean {
    if (node.type === 'Pipeline' && node.prefixes.some(({ type }) => type === 'Negation')) return true;
    const last = lastCommandOf(node);
    if (last?.type !== 'Command' || !last.name || this.#functions.has(last.name.value)) return true;
    const asks = [QUESTION, COMPARISON, PROBE].some((pattern) => isCalled(pattern, last));
    return asks || UNWANTED_OUTPUT.test(this.#text.slice(last.pos, last.end));
  }

  /** Where the steps of work begin in `[ -e f ] && pack && upload`, if there are several. */
  #workOf({ commands, operators }: AndOr): SyntaxNode | undefined {
    if (operators.includes('||') || isCalled(JUMP, commands.at(-1))) return undefined;
    const early = commands.slice(0, -1);
    return early[early.findLastIndex((command) => this.#isCondition(command)) + 1];
  }

  #visitAssigned(node: SyntaxNode, place: Place): void {
    if (node.type === 'Script') this.#visit(node, place);
    else forEachChild(node, (child) => this.#visitAssigned(child, place));
  }

  #checkStages(pipe: Pipeline, place: Place, visitStages: () => void): void {
    const [first] = pipe.commands;
    const early = pipe.commands.slice(0, -1);
    if (!first || early.length === 0 || place === 'ignored') return visitStages();
    // In `a | grep x | head` it is grep that answers. `n` says so, and stands for its harmless 1.
    const passesOn = pipe === this.#answer && !isQuestion(pipe.commands.at(-1));
    const codes = early.map((stage) => (passesOn && isQuestion(stage) ? 'n' : harmlessCode(stage)));
    // When the last stage fails it is our trap that reads the others. A gate that replaces it must get to the check.
    const goOn = this.#answer && this.#trapsErrors ? '! ' : '';
    this.#insert(first.pos, `{ _routines_pipe ${this.#lineOf(first)} ${codes.join(',')} && :; ${goOn}`);
    visitStages();
    this.#insert(pipe.end, '; _routines_piped; }');
  }

  #checkSubstitution(script: Script, text: string, place: Place): void {
    const [first] = script.commands;
    // `$(< file)` works only alone, and setting a trap would change `$?`.
    if (!first || script.source !== undefined || /^..?\s*<|\$\?/.test(text)) return;
    // With its complaints silenced, as in `$(cat last 2>/dev/null)`, a missing file is expected.
    const harmless = /2> ?\/dev\/null/.test(text) ? '1,2' : harmlessCode(lastCommandOf(script));
    const stops = place === 'stops' && !this.#allowsFailures;
    const call = `_routines_substituted $? ${this.#lineOf(first)} ${harmless} ${Number(stops)}`;
    this.#insert(first.pos, `trap '${call}' EXIT; `);
  }
}

/** A text that cannot be parsed, such as one in zsh's own syntax, is left for the shell to judge. */
export function withChecks(text: string, isGate: boolean): Checked {
  const unchanged = { text, hasChecks: false };
  if (MINDS_ITS_PIPES.test(text)) return unchanged;
  const script = parse(text);
  if (contains(script, (node) => node.type === 'Script' && !!node.errors?.length)) return unchanged;
  return { text: new Checker(text).check(script, isGate), hasChecks: true };
}

export function hasPipe(text: string): boolean {
  return contains(parse(text), (node) => node.type === 'Pipeline' && node.commands.length > 1);
}
