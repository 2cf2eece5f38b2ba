import { execFileSync } from 'node:child_process';
import { lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

type Env = Record<string, string | undefined>;

/** Every file and link below the folder, with what it holds. */
export function contentsOf(folder: string, skipped = ['.git'], prefix = ''): Record<string, string> {
  const contents: Record<string, string> = {};
  for (const name of readdirSync(folder).filter((one) => !skipped.includes(one))) {
    const [file, found] = [join(folder, name), lstatSync(join(folder, name))];
    if (found.isDirectory()) Object.assign(contents, contentsOf(file, skipped, `${prefix}${name}/`));
    else if (found.isSymbolicLink()) contents[prefix + name] = `-> ${readlinkSync(file)}`;
    else contents[prefix + name] = readFileSync(file, 'latin1');
  }
  return contents;
}

/** A real git repository of the owner's. It has no identity of its own. */
export class Project {
  readonly top: string;
  readonly env: Env;

  constructor(top: string, env: Env) {
    this.top = top;
    this.env = env;
  }

  /** With `files` as its first commit, if there are any. */
  init(files: Record<string, string> = {}, options = ''): this {
    mkdirSync(this.top, { recursive: true });
    this.write(files);
    this.sh(`git init -q -b main --template= ${options}`);
    return Object.keys(files).length > 0 ? this.commit() : this;
  }

  write(files: Record<string, string>): this {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(this.top, path)), { recursive: true });
      writeFileSync(join(this.top, path), text);
    }
    return this;
  }

  commit(): this {
    this.sh('git add -A; git commit -q --no-verify --no-gpg-sign -m "By the owner"');
    return this;
  }

  /** As the owner, who has a name. It stops at the first command that fails. */
  sh(script: string, cwd = this.top): string {
    const identity = ['AUTHOR', 'COMMITTER'].flatMap((role) => [
      [`GIT_${role}_NAME`, 'Olive'],
      [`GIT_${role}_EMAIL`, 'olive@example.com'],
    ]);
    const env = { ...Object.fromEntries(identity), ...this.env };
    return execFileSync('/bin/sh', ['-ec', script], { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
  }

  get files(): Record<string, string> {
    return contentsOf(this.top);
  }

  get refs(): string[] {
    return this.sh('git for-each-ref --format="%(refname)"').split('\n');
  }

  /** All in its git folder but objects and the branches of Routines. */
  get gitFiles(): Record<string, string> {
    return contentsOf(join(this.top, '.git'), ['objects', 'routines']);
  }
}
