import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test as base } from 'vitest';
import type { Copy } from '../../src-main/workspaces/copies.ts';
import { createCopies } from '../../src-main/workspaces/git/git-copies.ts';
import { Project } from './owners-project.ts';

export const NEVER = new AbortController().signal;
export const POEM = 'one\ntwo\nthree\nfour\nfive\nsix\nseven\neight\nnine\n';

/** The real copies, with real git, in a home of their own. */
export class CopiesRig {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), 'routines-git-')));
  readonly env: Record<string, string> = {
    HOME: this.root,
    PATH: `${join(this.root, 'bin')}:${process.env.PATH}`,
    GIT_CONFIG_NOSYSTEM: '1',
  };
  readonly copies = createCopies({
    folder: join(this.root, 'data', 'copies'),
    environment: async () => this.env,
  });
  readonly project = this.projectAt('project');
  #runs = 0;

  constructor() {
    for (const name of ['bin', 'data/copies']) mkdirSync(join(this.root, name), { recursive: true });
  }

  get left(): string[] {
    return ['copies', 'running'].flatMap((name) => readdirSync(join(this.root, 'data', name)));
  }

  projectAt(name: string): Project {
    return new Project(join(this.root, name), this.env);
  }

  install(name: string, script: string): string {
    writeFileSync(join(this.root, 'bin', name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    return join(this.root, 'bin', name);
  }

  plan(wanted: { folder?: string; base?: string; name?: string } = {}, signal = NEVER): Promise<Copy> {
    const id = `run_00000${++this.#runs}`;
    return this.copies.plan(
      { id, name: 'Nightly lint', folder: this.project.top, base: null, ...wanted },
      signal,
    );
  }

  async ready(wanted: { folder?: string; base?: string; setup?: string } = {}): Promise<Copy> {
    const copy = await this.plan(wanted);
    await this.copies.open(copy, undefined, NEVER);
    if (wanted.setup) this.turn(copy, wanted.setup);
    await this.copies.markReady(copy);
    return copy;
  }

  /** As a bot, which has no identity but the copy's. */
  turn({ cwd }: Copy, script: string): string {
    return execFileSync('/bin/sh', ['-ec', script], {
      cwd,
      env: this.env,
      encoding: 'utf8',
      stdio: 'pipe',
    }).trimEnd();
  }

  async collect(copy: Copy) {
    const { head, files, ignored } = await this.copies.collect(copy, 'Nightly lint');
    return { copy, head: head!, files, paths: files.map(({ path }) => path), ignored };
  }

  async run(script: string, wanted?: { folder?: string; base?: string; setup?: string }) {
    const copy = await this.ready(wanted);
    this.turn(copy, script);
    return this.collect(copy);
  }
}

export const test = base.extend<{ rig: CopiesRig; project: Project }>({
  rig: async ({}, use) => {
    const rig = new CopiesRig();
    await use(rig);
    execFileSync('/bin/sh', ['-c', 'chmod -R u+rwX "$0"; rm -rf "$0"', rig.root]);
  },
  project: async ({ rig }, use) =>
    use(
      rig.project.init({
        'poem.txt': POEM,
        'src/app.js': 'app\n',
        '.gitignore': 'out/\n.env\nnode_modules/\n',
      }),
    ),
});
