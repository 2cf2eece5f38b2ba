import { hasSecret } from '../../../src-shared/secrets/find.ts';
import { excerpt } from '../../../src-shared/shortened.ts';
import { readLine } from './lines.ts';

const NAME_CHARS = 80;

/** The key to the fields, and the rest of what `crontab` and its templates put at the top of a file. */
const BOILERPLATE =
  /^(?:m(?:in(?:ute)?)?\s+h(?:our|r)?\s|DO NOT EDIT|\(.* installed on|\(Cron(?:ie)? version|For more information see|Example of job definition|[|│┌└])/i;
const RULE = '-=*#~_+─━═ \t';

function withoutRules(comment: string): string {
  let [start, end] = [0, comment.length];
  while (start < end && RULE.includes(comment.charAt(start))) start++;
  while (start < end && RULE.includes(comment.charAt(end - 1))) end--;
  return comment.slice(start, end);
}

/** "5 am backup of the shop's database" also has five fields and a command. */
function isDisabledJob(comment: string): boolean {
  const line = readLine(comment);
  if (line.kind === 'refused') return /^@reboot\s|^(?:[\d*]\S*\s+){5}/i.test(comment);
  return line.kind === 'job' && /^(?:@|(?:[\d*]\S* ){3})/.test(line.expression);
}

/** The words of the comments just above a job, once one more has been read. */
export function headingWith(heading: string, comment: string): string {
  if (BOILERPLATE.test(comment) || isDisabledJob(comment) || /^\w+=/.test(comment)) return '';
  if (hasSecret(comment)) return heading;
  const words = withoutRules(comment).replace(/^(?:Ansible|Puppet Name|Chef Name): /, '');
  if (heading === '') return words;
  if (words === '' || heading.length > NAME_CHARS) return heading;
  return `${heading}${/[.!?:,]$/.test(heading) || /^\p{Ll}/u.test(words) ? '' : '.'} ${words}`;
}

/** The comment above the job, else one at its end. */
export function commentOn(heading: string, command: string): string | undefined {
  const closing = /\s#+ ?([^#'"`]+)$/.exec(command)?.[1]?.trim();
  const comment = [heading, closing].find((words) => words && !hasSecret(words));
  return comment && excerpt(comment, NAME_CHARS);
}
