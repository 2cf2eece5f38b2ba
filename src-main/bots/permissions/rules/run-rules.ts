/** `run: npm test *` */
import { parse } from 'unbash';
import { readScript } from './script.ts';
import { NotUnderstood, readWord, type Word } from './shell-words.ts';

/** A word of a rule. With `after`, it has a `*` between `value` and that. */
interface Pattern extends Word {
  value: string;
  after?: string;
}

export interface RunRule {
  words: Pattern[];
  /** It ends in a `*` of its own, which stands for any further arguments, or none. */
  isOpen: boolean;
}

/** Stands in for a `*` while a rule is read as a command. It is for private use in Unicode. */
const STAR = '\uE000';
/** Their arguments choose what is tested or shown. With any other program, an argument could be anything. */
const TAKES_ANY_ARGUMENTS =
  /^(p?npm (test|run \w[\w:.-]*)|yarn test|cargo (test|check|clippy)|go (test|vet)|git status|pytest|echo|ls)(?= |$)/;
/** With no script named, these run what they are sent. */
const INTERPRETER =
  /(^|[\\/])((ba|da|z|k|t?c|fi)?sh|pwsh|powershell|cmd|python[\d.]*|node|deno|bun|perl|ruby|irb|php|lua|R|osascript|su|sudo|doas|ed|ex)(\.exe)?$/;
/** So do these, whatever their arguments. */
const RUNS_ITS_INPUT = /(^|[\\/])(xargs|parallel|ssh|sqlite3|psql|mysql|at|batch|crontab|patch)$/;
const STANDARD_INPUT = /^(-s?|\/dev\/(stdin|fd\/0))$/;

/** Throws `NotUnderstood`. */
export function readRunRule(text: string): RunRule {
  const [statement, ...others] = parse(text).commands;
  const command = statement?.command;
  if (
    command?.type !== 'Command' ||
    command.redirects.length + others.length > 0 ||
    command.end < text.length
  )
    throw new NotUnderstood('more than one program, a redirection or a comment');
  const parsed = [command.name, ...command.args].filter((each) => each?.type === 'Word');
  const stars = parsed.flatMap(({ parts = [] }) => parts.filter((part) => part.text === '*'));
  const marked = stars.reduce((all, { pos }) => all.slice(0, pos) + STAR + all.slice(pos + 1), text);
  const { commands, enters } = readScript(marked);
  const [first] = enters ? [[{ text: 'cd', value: 'cd' }, enters]] : commands;
  const [name] = parsed.map(readWord);
  if (
    !first ||
    commands.length > 1 ||
    first.length !== parsed.length ||
    (name?.value ?? first[0]?.value) !== first[0]?.value
  )
    throw new NotUnderstood('a command inside another');
  const words = first.map((word): Pattern => {
    const written = word.text.replaceAll(STAR, '*');
    const [value, after, ...more] = word.value?.split(STAR) ?? [];
    if (value === undefined || more.length > 0)
      throw new NotUnderstood(`“${written}”, as a word is plain text with at most one *`);
    return { ...word, text: written, value, ...(after !== undefined && { after }) };
  });
  const isOpen = words.at(-1)?.text === '*';
  return { words: isOpen ? words.slice(0, -1) : words, isOpen };
}

function fits({ text, value: before, after, isInHome }: Pattern, word: Word | undefined): boolean {
  if (word?.value === undefined) return after !== undefined && text !== '*' && word?.text === text;
  const { value } = word;
  if (!isInHome !== !word.isInHome) return false;
  if (after === undefined) return value === before;
  // A `*` in a name makes no option of it, and leads out of no folder.
  const leadsElsewhere =
    (before === '' && /^[-/\\]/.test(value)) ||
    /(^|[\\/])\.\.($|[\\/])/.test(value.slice(before.lastIndexOf('/') + 1));
  return (
    !leadsElsewhere &&
    value.length >= before.length + after.length &&
    value.startsWith(before) &&
    value.endsWith(after)
  );
}

export function coversCommand({ words, isOpen }: RunRule, command: Word[]): boolean {
  return (isOpen || command.length === words.length) && words.every((each, at) => fits(each, command[at]));
}

/** What follows `run: ` in the narrowest useful rule, if there is a safe one. */
export function ruleForCommand(command: Word[]): string | undefined {
  const written = command.map(({ text }) => text).join(' ');
  const [start] = TAKES_ANY_ARGUMENTS.exec(written) ?? [];
  if (start) return `${start} *`;
  const values = command.flatMap(({ value }) => value ?? []);
  const runsItsInput = values.some((value, at) => {
    const rest = values.slice(at + 1);
    const namesNoScript =
      rest.every((each) => each.startsWith('-')) || rest.some((each) => STANDARD_INPUT.test(each));
    return (
      RUNS_ITS_INPUT.test(value) || (INTERPRETER.test(value) && namesNoScript && rest.at(-1) !== '--version')
    );
  });
  return values.length < command.length || runsItsInput ? undefined : written;
}
