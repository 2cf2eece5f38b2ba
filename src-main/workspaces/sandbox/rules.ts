import { lstat, realpath } from 'node:fs/promises';
import type { Stats } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isInside } from '../../host/key-stores.ts';

/** `blank` is closed, with an empty folder in its place whose contents are thrown away. */
export type Access = 'write' | 'read' | 'closed' | 'blank';

/** It holds for all below its path, until a deeper rule says otherwise. Where there is none, all may be read. */
export interface Rule {
  path: string;
  access: Access;
  /** On Linux, what is shown there, if not the path itself. */
  source?: string;
}

/** Of two rules for one path, the later holds. */
export function ruleAt(rules: Rule[], path: string): Rule | undefined {
  return rules
    .filter((rule) => isInside(rule.path, path))
    .reduce<Rule | undefined>(
      (best, rule) => (best && best.path.length > rule.path.length ? best : rule),
      undefined,
    );
}

export function accessAt(rules: Rule[], path: string): Access {
  return ruleAt(rules, path)?.access ?? 'read';
}

/** One for each path, outermost first. */
export function inOrder(rules: Rule[]): Rule[] {
  const byPath = new Map(rules.map((rule) => [rule.path, rule]));
  return [...byPath.values()].toSorted((a, b) => a.path.length - b.path.length);
}

export function rulesFor(access: Access, paths: string[]): Rule[] {
  return paths.map((path) => ({ path, access }));
}

/** With links followed as far as it exists. */
export function realPath(path: string): Promise<string> {
  return realpath(path).catch(async () =>
    dirname(path) === path ? path : join(await realPath(dirname(path)), basename(path)),
  );
}

export function entryAt(path: string): Promise<Stats | undefined> {
  return lstat(path).catch(() => undefined);
}
