import { writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { lines } from '../daemon/outcomes.ts';
import { repository } from '../daemon/repository.ts';
import { editingAgent } from './editing-agent.ts';
import { type Owner, test } from './owner.ts';

async function teachAda(owner: Owner, script: string): Promise<void> {
  const { id } = (await owner.client.call('bots.list', {})).bots.find(({ name }) => name === 'Ada')!;
  await owner.client.call('bots.update', { id, runtime: editingAgent(script) });
}

test('a nightly lint job mends its failed check in its own copy, takes a reply, and is accepted beside uncommitted work', async ({
  owner,
}) => {
  const files = {
    '.gitignore': 'node_modules\n',
    'a.js': 'var a\n',
    'generated.js': 'old\n',
    'notes.md': '',
  };
  const site = repository(owner.sandbox, 'code/site', files);
  site.write('notes.md', 'Not committed\n');
  writeFileSync(owner.path('.profile'), 'PATH=$HOME/bin:$PATH\n');
  owner.sandbox.install(
    'npm',
    'if [ "$1" = ci ]; then mkdir node_modules && touch node_modules/lint; else test -e node_modules/lint && ! grep -H let a.js; fi',
  );
  await teachAda(
    owner,
    `case $1 in
      *'Leave the generated files'*) echo old > generated.js; echo 'Put it back.' ;;
      *'a.js:let a'*) echo 'const a' > a.js; echo 'Mended.' ;;
      *'Fix the lint warnings'*) echo 'let a' > a.js; echo new > generated.js; echo 'Fixed.' ;;
    esac`,
  );
  const follows = (block: number) => owner.follows('A nightly lint job', block);
  expect(await follows(0)).toContain(`its own copy of ${site.path}`);
  expect(await owner.liveThrough('2027-03-01T02:00', 'Lint')).toMatchObject({
    status: 'done',
    check: { passed: true, tries: 2 },
  });
  expect(site.git('status', '--porcelain')).toBe(' M notes.md\n');
  expect((await owner.told(2)).map(({ message }) => message)).toEqual([
    expect.stringContaining('reach registry.npmjs.org'),
    expect.stringContaining('2 changed files to review'),
  ]);

  expect(await follows(1)).toMatch(
    /Lint .* 2 files \(\+2 -2\) +passed[^]*\n-var a\n\+const a\n[^]*\n\+new\n/,
  );
  expect(await follows(2)).toBe('Put it back.\n');
  expect(await follows(3)).toContain('Accepted the changes to 1 file');
  expect(site.git('status', '--porcelain')).toBe(' M a.js\n M notes.md\n');
  expect([site.read('a.js'), site.read('notes.md'), site.branches()]).toEqual([
    'const a\n',
    'Not committed\n',
    ['main'],
  ]);
});

test('one routine runs in five repositories, tells of them once, and each is reviewed by its folder', async ({
  owner,
}) => {
  const [api, app, ...others] = ['api', 'app', 'cli', 'docs', 'site'].map((name) =>
    repository(owner.sandbox, `code/${name}`, { name, 'README.md': name === 'docs' ? name : 'Old' }),
  );
  await teachAda(owner, 'cp name README.md; echo Done.');
  const follows = (block: number) => owner.follows('One routine over five', block);
  await follows(0);
  await owner.liveThrough('2027-03-01T06:00', 'Readmes');
  expect(await owner.story('Readmes')).toEqual(Array(5).fill('03-01 done'));
  expect((await owner.told(1))[0].message).toMatch(/api: done[^]*site: done/);

  expect(lines(await follows(1)).filter((line) => line.includes('Readmes'))).toHaveLength(4);
  expect([api!.git('show', 'readme:README.md'), api!.read('README.md')]).toEqual(['api', 'Old']);
  expect([app!, ...others].map((each) => each.branches().length)).toEqual([1, 2, 1, 2]);
  expect(await follows(2)).toBe('Done.\n');
  expect((await owner.runs('Readmes')).slice(5)).toMatchObject([
    { folder: app!.path, changes: { state: 'open' } },
  ]);
});
