import { existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import type { Client } from '../../src-main/api/socket/client.ts';
import { Project } from '../support/owners-project.ts';
import { eventually, test as base } from './harness.ts';
import type { Launched, Sandbox } from './sandbox.ts';
import { beginScript, ended, runOf } from './script-runs.ts';

const EDIT = 'echo two >> list.txt';
const CHANGED = [{ path: 'list.txt', added: 1, removed: 0 }];

/** An owner with a repository, uncommitted work in it, and a daemon that can be killed at a chosen point. */
class Owner {
  readonly sandbox: Sandbox;
  readonly project: Project;
  readonly before: Record<string, string>;
  client!: Client;
  #daemon!: Launched;

  constructor(sandbox: Sandbox) {
    this.sandbox = sandbox;
    this.project = new Project(join(sandbox.root, 'project'), sandbox.env);
    this.project.init({ 'list.txt': 'one\n', 'src/app.js': 'app\n' }).write({ 'src/app.js': 'unfinished\n' });
    this.before = this.project.files;
    writeFileSync(join(sandbox.root, '.profile'), 'PATH="$HOME/bin:$PATH"\n');
    sandbox.install('stall', 'echo $$ > ~/stalled.new; mv ~/stalled.new ~/stalled; exec sleep 600');
    sandbox.install(
      'git',
      'if [ -e ~/"before-$3" ]; then stall; fi\ncommand -p git "$@" || exit\nif [ -e ~/"after-$3" ]; then stall; fi',
    );
  }

  async start() {
    this.#daemon = await this.sandbox.startDaemon();
    this.client = await this.sandbox.connect();
  }

  begin(script: string, fields: object = {}) {
    return beginScript(this.client, script, {
      workspace: 'worktree',
      folders: [this.project.top],
      ...fields,
    });
  }

  async run(script: string, fields?: object) {
    return ended(this.client, await this.begin(script, fields));
  }

  /** Such as `before-update-ref`: git stalls there until the kill. */
  stallAt(point: string) {
    writeFileSync(join(this.sandbox.root, point), '');
  }

  async killAndStart() {
    await this.#daemon.stop('SIGKILL');
    for (const name of readdirSync(this.sandbox.root))
      if (/^(before|after)-/.test(name)) rmSync(join(this.sandbox.root, name));
    await this.start();
  }

  async killWhenStalled() {
    const pid = await eventually(() => readFileSync(join(this.sandbox.root, 'stalled'), 'utf8').trim());
    await this.killAndStart();
    await eventually(() => expect(this.project.sh(`ps -o stat= -p ${pid} || true`)).toMatch(/^\s*(Z.*)?$/));
  }

  changesBecome(runId: string, changes: object) {
    return eventually(async () => expect((await runOf(this.client, runId)).changes).toMatchObject(changes));
  }

  nothingIsLeft() {
    const copies = join(this.sandbox.home, 'copies');
    return eventually(() => {
      expect(existsSync(copies) ? readdirSync(copies) : []).toEqual([]);
      expect(this.project.refs).toEqual(['refs/heads/main']);
    });
  }
}

const test = base.extend<{ owner: Owner }>({
  owner: async ({ sandbox }, use) => {
    const owner = new Owner(sandbox);
    await owner.start();
    await use(owner);
  },
});

test('a script works in its own copy, and its changes are shown, discarded, restored and accepted', async ({
  owner,
}) => {
  const { client, project, before } = owner;
  const gitFiles = project.gitFiles;
  const run = await owner.run(`grep -q app src/app.js; ${EDIT}; git commit -qam Two`, {
    check: 'grep -q two list.txt',
  });
  const runId = run.id;
  expect(run).toMatchObject({ status: 'done', changes: { state: 'open', files: CHANGED } });
  expect(project.files).toEqual(before);
  expect((await client.call('changes.diff', { runId })).patch).toContain('\n one\n+two\n');

  await client.call('changes.discard', { runId });
  await owner.nothingIsLeft();
  await client.call('changes.restore', { runId });
  expect(project.refs).toContain(`refs/heads/${run.changes.branch}`);

  project.write({ 'list.txt': 'one\nmine\n' });
  await expect(client.call('changes.accept', { runId })).rejects.toMatchObject({
    code: 'conflict',
    message: expect.stringContaining('list.txt'),
  });
  project.write({ 'list.txt': 'zero\none\n' });
  expect((await client.call('changes.accept', { runId })).run.changes?.state).toBe('accepted');
  expect([project.files, project.gitFiles]).toEqual([
    { ...before, 'list.txt': 'zero\none\ntwo\n' },
    gitFiles,
  ]);
  await owner.nothingIsLeft();
});

test('the work of a failed run below the top can stay as a named branch', async ({ owner }) => {
  const { client, project } = owner;
  const run = await owner.run('echo new > app.js; exit 3', { folders: [join(project.top, 'src')] });
  expect(run).toMatchObject({ status: 'failed', changes: { files: [{ path: 'src/app.js' }] } });
  await client.call('changes.accept', { runId: run.id, as: 'branch', branch: 'fix' });
  expect(project.sh('git show fix:src/app.js; git branch -qD fix')).toBe('new');
  expect(project.files).toEqual(owner.before);
  await owner.nothingIsLeft();
});

test('a run that changed nothing, or whose setup failed, leaves nothing', async ({ owner }) => {
  const runs = [
    await owner.run('cat list.txt'),
    await owner.run(EDIT, { name: 'Other', setup: 'touch half; false' }),
  ];
  expect(runs.map(({ status, changes }) => [status, changes])).toEqual([
    ['done', undefined],
    ['failed', undefined],
  ]);
  await owner.nothingIsLeft();
});

test('a repository with no commit fails the run with the fix', async ({ owner, sandbox }) => {
  const empty = new Project(join(sandbox.root, 'empty'), sandbox.env).init();
  expect(await owner.run(EDIT, { folders: [empty.top] })).toMatchObject({
    status: 'failed',
    detail: expect.stringContaining('Commit something'),
  });
  await owner.nothingIsLeft();
});

test('Cancel ends a git that hangs, and leaves nothing', async ({ owner, sandbox }) => {
  owner.stallAt('after-read-tree');
  const runId = await owner.begin(EDIT);
  await eventually(() => readFileSync(join(sandbox.root, 'stalled')));
  await owner.client.call('routines.cancelRun', { runId });
  expect((await ended(owner.client, runId)).status).toBe('cancelled');
  await owner.nothingIsLeft();
});

test('changes in a moved repository stay open, and a discard is finished once it is back', async ({
  owner,
}) => {
  const { top } = owner.project;
  const runId = (await owner.run(EDIT)).id;
  renameSync(top, `${top}-moved`);
  await expect(owner.client.call('changes.accept', { runId })).rejects.toThrow(/move it back/);
  await owner.client.call('changes.discard', { runId });
  renameSync(`${top}-moved`, top);
  await owner.killAndStart();
  await owner.nothingIsLeft();
});

describe('a kill', () => {
  test.for([
    ['preparing', 'after-read-tree', {}],
    ['the setup', undefined, { setup: 'rm list.txt; stall' }],
  ] as const)('during %s leaves nothing', async ([, point, fields], { owner }) => {
    if (point) owner.stallAt(point);
    const runId = await owner.begin(EDIT, fields);
    await owner.killWhenStalled();
    await owner.nothingIsLeft();
    const { status, changes } = await ended(owner.client, runId);
    expect([status, changes, owner.project.files]).toEqual(['failed', undefined, owner.before]);
  });

  test.for([
    ['the turn', undefined, `${EDIT}; stall`, {}],
    ['the check', undefined, EDIT, { check: 'stall' }],
    ['collecting', 'before-update-index', EDIT, {}],
    ['the last step of collecting', 'after-update-ref', EDIT, {}],
  ] as const)('during %s keeps the work for review', async ([, point, script, fields], { owner }) => {
    if (point) owner.stallAt(point);
    const runId = await owner.begin(script, fields);
    await owner.killWhenStalled();
    await owner.changesBecome(runId, { state: 'open', files: CHANGED });
    expect(owner.project.files).toEqual(owner.before);
    await owner.client.call('changes.accept', { runId });
    expect(owner.project.files['list.txt']).toBe('one\ntwo\n');
    await owner.nothingIsLeft();
  });

  test.for([
    ['accepting', 'changes.accept', 'after-checkout-index', 'accepted', 'one\ntwo\n'],
    ['tidying after that', 'changes.accept', 'before-update-ref', 'accepted', 'one\ntwo\n'],
    ['discarding', 'changes.discard', 'before-update-ref', 'discarded', 'one\n'],
  ] as const)(
    'during %s is finished by the next start',
    async ([, method, point, state, list], { owner }) => {
      const runId = (await owner.run(EDIT)).id;
      owner.stallAt(point);
      owner.client.call(method, { runId }).catch(() => {});
      await owner.killWhenStalled();
      await owner.changesBecome(runId, { state });
      await owner.nothingIsLeft();
      expect(owner.project.files).toEqual({ ...owner.before, 'list.txt': list });
    },
  );

  test('while the files are being written ends with all of them', async ({ owner }) => {
    const runId = (await owner.run('mkdir many; for n in $(seq 300); do echo $n > many/$n; done')).id;
    owner.client.call('changes.accept', { runId }).catch(() => {});
    await eventually(() => readFileSync(join(owner.project.top, 'many/1')));
    await owner.killAndStart();
    await owner.changesBecome(runId, { state: 'accepted' });
    await owner.nothingIsLeft();
    const many = Array.from({ length: 300 }, (_, at) => [`many/${at + 1}`, `${at + 1}\n`]);
    expect(owner.project.files).toEqual({ ...owner.before, ...Object.fromEntries(many) });
  });
});
