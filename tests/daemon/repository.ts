import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Sandbox } from './sandbox.ts';

/** A repository under the sandbox's home, with one commit on `main`. */
export function repository(
  sandbox: Sandbox,
  name: string,
  files: Record<string, string> = { 'a.txt': 'one\n' },
) {
  const path = join(realpathSync(sandbox.root), name);
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=Ada', '-c', 'user.email=ada@example.com', ...args], {
      cwd: path,
      env: sandbox.env,
      encoding: 'utf8',
    });
  const write = (file: string, text: string) => writeFileSync(join(path, file), text);
  mkdirSync(path, { recursive: true });
  for (const [file, text] of Object.entries(files)) write(file, text);
  git('init', '-q', '-b', 'main');
  git('add', '.');
  git('commit', '-qm', 'First');
  return {
    path,
    git,
    write,
    read: (file: string) => readFileSync(join(path, file), 'utf8'),
    branches: () => git('branch', '--format=%(refname:short)').trim().split('\n'),
  };
}
