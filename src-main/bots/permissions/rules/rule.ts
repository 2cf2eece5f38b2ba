/** A line of a routine's `allow`. */
import { Refusal } from '../../../../src-shared/errors.ts';
import { type EditRule, readEditRule } from './edit-rules.ts';
import { type FetchRule, readFetchRule } from './fetch-rules.ts';
import { readRunRule, type RunRule } from './run-rules.ts';
import { NotUnderstood } from './shell-words.ts';

export type Rule = { run?: RunRule; edit?: EditRule; fetch?: FetchRule };

/** One thing that a request would do. */
export interface Need {
  isCoveredBy(rule: Rule): boolean;
  /** The narrowest useful rule, and the part of the request that it is made from. */
  offer?: { rule: string; from: string } | undefined;
}

const FIXES: Record<string, string> = {
  run: 'Name one program and its arguments, as in “run: npm test *”. Give each program a rule, or put them in a script.',
  edit: 'Name files, as in “edit: src/**” or “edit: notes.md”.',
  fetch: 'Name a host, as in “fetch: github.com”, “fetch: *.github.com” or “fetch: localhost:8080”.',
};

function read(line: string): Rule {
  const [, kind, text = ''] = /^(\w+): (.+)$/s.exec(line) ?? [];
  if (kind === 'run') return { run: readRunRule(text) };
  if (kind === 'edit') return { edit: readEditRule(text) };
  const fetch = kind === 'fetch' && readFetchRule(text);
  if (!fetch) throw new NotUnderstood('an address with a scheme or a path, or every host');
  return { fetch };
}

/** One that cannot be read, as after an edit of the stored file, covers nothing. */
export function ruleIn(line: string): Rule {
  try {
    return read(line);
  } catch (error) {
    if (error instanceof NotUnderstood) return {};
    throw error;
  }
}

export function requireReadableRules(lines: string[] | undefined, field: string): void {
  for (const [index, line] of (lines ?? []).entries()) {
    try {
      read(line);
    } catch (error) {
      if (!(error instanceof NotUnderstood)) throw error;
      const fix = FIXES[line.split(':', 1).join('')] ?? '';
      const message = `“${line}” cannot be used: a rule cannot name ${error.message}. ${fix}`;
      throw new Refusal('invalid_params', message.trim(), `${field}.${index}`);
    }
  }
}
