import {
  type AndOr,
  type Command,
  forEachChild,
  parse,
  type Pipeline,
  type Script,
  type Statement,
  type SyntaxNode,
} from 'unbash';

/**
 * `set -e` does not see the early stages of a pipe, a substitution among a command's arguments, or the `cd` of
 * `cd app && make`. And `pipefail` makes `sort big | head -1 && …` false. So calls to the functions of prelude.ts
 * are put into the text, always on the lines that are there, and nothing is taken out.
 */

/** Their exit code 1 is an answer, "no" or "none", and not a failure. */
const QUESTION = /^(\w*grep|rg|pidof|which|type|test|\[|command -v|git grep|jq -\w*e\w*)( |$)/;
/** Their exit code 1 means that they found a difference. */
const COMPARISON = /^(diff|cmp|git diff)( |$)/;
/** Before `&&`, these ask and do no work. */
const PROBE =
  /^(true|false|read|hash|ping6?|nc|mountpoint|findmnt|id|getent|host|nslookup|pg_isready|on_ac_power|kill -0|flock -n|dpkg -[sl]|rpm -q|systemctl( -\S+)* is-\S+|git( -C \S+)? (rev-parse|show-ref|merge-base|ls-files|diff-index)|docker( \w+)? (info|inspect)|(mysqladmin|redis-cli) (.* )?ping|curl (.* )?(-[a-zA-Z]*I[a-zA-Z]*|--head)|wget (.* )?--spider|(is|has|can|should|needs)[_A-Z]\S*)( |$)/;
/** These ask too, once their output is thrown away. */
const LOOKS = /^(ls|stat)( |$)/;
/** After `&&`, these show that what came before was a condition. */
const JUMP = /^(exit|return|break|continue)( |$)/;
/** What curl exits with, in place of dying of SIGPIPE, when its reader has had enough. */
const CURL_READER_LEFT = 23;
/** How much of a command is looked at to tell what it is. */
const MOST_WORDS = 12;
const WORD_CHARS = 100;
/** Any command sets these anew, so no check may come just before they are read. */
const READS_STAGES = /PIPESTATUS/;
/** Such a script hands its functions to a shell that has no prelude. There they define checks that do nothing. */
const SENDS_FUNCTIONS = /\b(declare|typeset|export) -\w*f/;
const STAND_INS = ['pipe', 'piped', 'kept', 'chained', 'substituted', 'started', 'stage']
  .map((name) => `_routines_${name}() { return $?; }`)
  .join('; ');
/** Killing a whole job signals each stage of its pipe, which must then be the program and not a shell around it. */
const KILLS_JOBS = /\bkill\b.{0,80}(%|\bjobs\b)/;

/** What a failure does here: it stops the script, decides a condition, or is waved through with `|| true`. */
type Place = 'stops' | 'decides' | 'ignored';

export interface Checked {
  text: string;
  /** False when the text is as it was, and `pipefail` has to serve. */
  hasChecks: boolean;
  hasJobs: boolean;
}

function wordsOf({ name, args }: Command): string {
  const first = args.slice(0, MOST_WORDS).map(({ text }) => text.slice(0, WORD_CHARS));
  return [name?.value.replace(/^.*\//s, ''), ...first].join(' ');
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
  const isList =
    node?.type === 'Script' ||
    node?.type === 'CompoundList' ||
    node?.type === 'AndOr' ||
    node?.type === 'Pipeline';
  return isList ? lastCommandOf(node.commands.at(-1)) : node;
}

function isGroup({ type }: SyntaxNode): boolean {
  return type === 'Subshell' || type === 'BraceGroup' || type === 'Redirected';
}

function isLeaf({ type }: SyntaxNode): boolean {
  return type === 'Command' || type === 'TestCommand' || type === 'ArithmeticCommand';
}

/** What is inside any braces or parentheses. */
function innermostOf(node: SyntaxNode): SyntaxNode {
  if (node.type === 'Redirected') return innermostOf(node.command);
  return node.type === 'Subshell' || node.type === 'BraceGroup' ? node.body : node;
}

function lastStatementOf(node: SyntaxNode): SyntaxNode {
  const inner = innermostOf(node);
  const last = inner.type === 'CompoundList' ? inner.commands.at(-1) : undefined;
  return last && !last.background ? lastStatementOf(last.command) : node;
}

/** The one code besides 0 and SIGPIPE's with which a command has done its work. */
function harmlessCode(node: SyntaxNode | undefined): number {
  if (isQuestion(node) || isCalled(COMPARISON, node)) return 1;
  return isCalled(/^curl( |$)/, node) ? CURL_READER_LEFT : 0;
}

class Checker {
  hasJobs = false;
  readonly #text: string;
  readonly #insertions: { at: number; code: string }[] = [];
  readonly #trapsErrors: boolean;
  readonly #allowsFailures: boolean;
  readonly #readsStages: boolean;
  readonly #sendsFunctions: boolean;
  readonly #killsJobs: boolean;
  readonly #functions = new Map<string, 'asks' | 'works'>();
  /** The line of each position. */
  readonly #lines: number[];
  /** The last command, if this is a gate. */
  #answer: SyntaxNode | undefined;

  constructor(text: string) {
    this.#text = text;
    this.#trapsErrors = /\sZ?ERR\b/.test(text);
    this.#allowsFailures = /\bset \+\w*e/.test(text);
    this.#readsStages = READS_STAGES.test(text);
    this.#sendsFunctions = SENDS_FUNCTIONS.test(text);
    this.#killsJobs = KILLS_JOBS.test(text);
    this.#lines = text.split('\n').flatMap((line, index) => Array<number>(line.length + 1).fill(index + 1));
  }

  check(script: Script, isGate: boolean): string {
    if (isGate) this.#markAnswers(script);
    this.#visit(script, 'stops');
    const last = script.commands.at(-1);
    // The last wait for jobs hangs on `exit`.
    if (last && this.hasJobs) this.#insert(this.#endOf(last), last.background ? 'exit' : '; exit');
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
    let start = 0;
    for (const statement of commands) {
      const answers = statement === commands.at(-1) || (!readsCodes && contains(statement, isQuestion));
      if (!READS_STAGES.test(this.#textOf(statement))) start = statement.pos;
      this.#insert(start, `_routines_step ${Number(answers)} && :; `);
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
        if (node.background) return this.#checkJob(node, place);
        if (node.command.type === 'ArithmeticCommand' && /\+\+|--|[^=!<>]=[^=]/.test(node.command.body)) {
          // A count that passes through zero is no failure.
          if (place === 'stops') this.#insert(node.command.end, ' || :');
        }
        return visitChildren();
      case 'AndOr': {
        const last = node.commands.at(-1);
        const isWaved = node.operators.at(-1) === '||' && isCalled(/^(true|:)$/, last);
        const visitSteps = (): void =>
          visitChildren((child) => (child === last ? place : isWaved ? 'ignored' : tested));
        return place === 'stops' ? this.#checkChain(node, visitSteps) : visitSteps();
      }
      case 'Function': {
        this.#functions.set(node.name.value, this.#asks(node.body) ? 'asks' : 'works');
        const body = innermostOf(node.body);
        if (this.#sendsFunctions && body.type === 'CompoundList')
          this.#insert(body.pos, `\${_routines_report+_routines_chained} eval '${STAND_INS}' && :; `);
        return visitChildren();
      }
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

  #textOf({ pos, end }: SyntaxNode): string {
    return this.#text.slice(pos, end);
  }

  /** Whether it asks something, so that its failure is a "no". Keeping quiet does not make it so: `wget -q` works. */
  #isCondition(node: SyntaxNode): boolean {
    if (node.type === 'Pipeline' && node.prefixes.some(({ type }) => type === 'Negation')) return true;
    const last = lastCommandOf(innermostOf(node));
    if (last && last !== node && isGroup(last)) return this.#isCondition(last);
    if (last?.type !== 'Command') return true;
    if (!last.name) return contains(last, isQuestion);
    const asks = [QUESTION, COMPARISON, PROBE].some((pattern) => isCalled(pattern, last));
    const isLook = isCalled(LOOKS, last) && /> ?\/dev\/null/.test(this.#textOf(last));
    return asks || isLook || this.#functions.get(last.name.value) === 'asks';
  }

  /** A function asks if it ends with a condition, or does nothing but test and return. */
  #asks(body: SyntaxNode): boolean {
    const works = (node: SyntaxNode): boolean =>
      node.type === 'Command' &&
      node.name !== undefined &&
      !isCalled(/^(return|local|echo|printf)( |$)/, node) &&
      !this.#isCondition(node);
    const last = lastCommandOf(innermostOf(body));
    const endsWithCondition = last !== undefined && isLeaf(last) && this.#isCondition(last);
    return endsWithCondition || !contains(body, works);
  }

  /** The steps of `cd app && [ -e f ] && pack && upload` whose failure stops the script: `cd app`, and from `pack` on. */
  #checkChain(chain: AndOr, visitSteps: () => void): void {
    const { commands, operators } = chain;
    const last = commands.at(-1);
    const setsFlag = last?.type === 'Command' && !last.name && !/\$\(|`/.test(this.#textOf(last));
    if (operators.includes('||') || isCalled(JUMP, last) || setsFlag) return visitSteps();
    const early = commands.slice(0, -1);
    const asks = early.map((step) => this.#isCondition(step));
    const [firstAsking, lastAsking] = [asks.indexOf(true), asks.lastIndexOf(true)];
    const work = early[lastAsking + 1];
    if (firstAsking > 0) this.#insert(chain.pos, '{ ');
    if (work) this.#insert(work.pos, '{ ');
    visitSteps();
    early.forEach((step, index) => {
      if (index >= firstAsking && index <= lastAsking) return;
      // `set -e` is off inside whatever stands before `&&`, so a function or a group is made a statement of its own.
      const hasSteps =
        isGroup(step) || (step.type === 'Command' && this.#functions.has(step.name?.value ?? ''));
      if (index === firstAsking - 1) this.#insert(step.end, '; _routines_chained');
      if (index === firstAsking - 1 || hasSteps) this.#insert(step.end, '; _routines_chained');
    });
    if (work) this.#insert(chain.end, '; _routines_chained; }');
    if (firstAsking > 0) this.#insert(chain.end, '; }');
  }

  /** `$!` must stay the job's own last process, so that is never wrapped. */
  #checkJob(job: Statement, place: Place): void {
    const { command } = job;
    const line = this.#lineOf(job);
    const last = lastStatementOf(command);
    const mayBeNo =
      last.type === 'AndOr' &&
      !last.operators.includes('||') &&
      last.commands.slice(0, -1).some((step) => this.#isCondition(step));
    if (mayBeNo) this.#insert(last.pos, '{ ');
    if (command.type === 'Pipeline') {
      for (const stage of command.commands) {
        const isWrapped = stage !== command.commands.at(-1) && !this.#killsJobs;
        const call = `_routines_stage $? ${line} ${harmlessCode(stage)}`;
        if (isWrapped) this.#insert(stage.pos, `( trap '${call}' EXIT; `);
        this.#visit(stage, place);
        if (isWrapped) this.#insert(stage.end, ' )');
      }
    } else if (command.type === 'AndOr' && !mayBeNo) {
      const isWaved = command.operators.includes('||');
      for (const step of command.commands) this.#visit(step, isWaved ? 'ignored' : 'decides');
    } else this.#visit(command, place);
    if (mayBeNo) this.#insert(last.end, '; :; }');
    const harmless = harmlessCode(lastCommandOf(last)) === 1 ? 1 : 0;
    const isProbe = isCalled(PROBE, lastCommandOf(last)) && !isCalled(/^(true|false)$/, lastCommandOf(last));
    const counts = place === 'stops' && !isProbe;
    this.hasJobs = true;
    const note = counts ? `_routines_started ${line} ${harmless}` : ':';
    this.#insert(this.#endOf(job), ` ${note}; `);
  }

  /** Past its `&`. */
  #endOf({ command, background }: Statement): number {
    return background ? this.#text.indexOf('&', command.end) + 1 : command.end;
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
    const facts = `${this.#lineOf(first)} ${codes.join(',')}`;
    const begin = READS_STAGES.test(this.#textOf(pipe)) ? '' : `_routines_pipe ${facts} && :; `;
    this.#insert(first.pos, `{ ${begin}${goOn}`);
    visitStages();
    if (!this.#readsStages) return this.#insert(pipe.end, '; _routines_piped; }');
    // Nothing can assign to `PIPESTATUS`, so a second pipe ends with the codes of the first.
    const again = pipe.commands.map((_stage, index) => `(exit \${_routines_was[@]:${index}:1})`).join(' | ');
    const keep = '_routines_was=(${PIPESTATUS[@]+"${PIPESTATUS[@]}"} ${pipestatus[@]+"${pipestatus[@]}"})';
    this.#insert(pipe.end, `; ${keep}; _routines_kept ${facts}; ${again}; }`);
  }

  #checkSubstitution(script: Script, text: string, place: Place): void {
    const [first] = script.commands;
    // `$(< file)` works only alone, and setting a trap would change `$?`.
    if (!first || script.source !== undefined || /^..?\s*<|\$\?/.test(text) || READS_STAGES.test(text))
      return;
    // With its complaints silenced, as in `$(cat last 2>/dev/null)`, a missing file is expected.
    const harmless = /2> ?\/dev\/null/.test(text) ? '1,2' : harmlessCode(lastCommandOf(script));
    const stops = place === 'stops' && !this.#allowsFailures;
    const call = `_routines_substituted $? ${this.#lineOf(first)} ${harmless} ${Number(stops)}`;
    this.#insert(first.pos, `trap '${call}' EXIT; `);
  }
}

/** A text that cannot be parsed, such as one in zsh's own syntax, is left for the shell to judge. */
export function withChecks(text: string, isGate: boolean): Checked {
  const unchanged = { text, hasChecks: false, hasJobs: false };
  // The first is a script's own choice. The second is zsh's, which the braces around a checked pipe would reset.
  if (/\+o pipefail|pipestatus/.test(text)) return unchanged;
  const script = parse(text);
  if (contains(script, (node) => node.type === 'Script' && !!node.errors?.length)) return unchanged;
  const checker = new Checker(text);
  return { text: checker.check(script, isGate), hasChecks: true, hasJobs: checker.hasJobs };
}

export function hasPipe(text: string): boolean {
  return contains(parse(text), (node) => node.type === 'Pipeline' && node.commands.length > 1);
}
