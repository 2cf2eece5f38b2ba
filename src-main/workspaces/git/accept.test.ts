import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { POEM, test } from '../../../tests/support/copies-rig.ts';
import { contentsOf } from '../../../tests/support/owners-project.ts';

const TEN = 'echo ten >> poem.txt';

test('it merges with newer and uncommitted work, changes only working files, and can be repeated', async ({
  rig,
  project,
}) => {
  const { copy, head } = await rig.run(`${TEN}; rm -r src; echo x > x`);
  project.write({ 'poem.txt': POEM.replace('one', 'ONE') }).commit();
  const mine = POEM.replace('one', 'ONE').replace('five', 'FIVE');
  project.write({ 'poem.txt': mine, loose: 'mine' }).sh('chmod 600 poem.txt');
  const gitFiles = project.gitFiles;
  await rig.copies.acceptAsFiles(copy, head);
  await rig.copies.acceptAsFiles(copy, head);
  expect(project.files).toEqual({
    '.gitignore': expect.any(String),
    'poem.txt': `${mine}ten\n`,
    loose: 'mine',
    x: 'x\n',
  });
  expect([project.gitFiles, existsSync(join(project.top, 'src'))]).toEqual([gitFiles, false]);
  expect(statSync(join(project.top, 'poem.txt')).mode & 0o777).toBe(0o600);
});

test('odd names, binary files, modes, links, and files that swap with folders all arrive', async ({
  rig,
  project,
}) => {
  const { copy, head, paths } = await rig.run(`for name in '-rf' ':(top)*' 'a "b"\tc' 'new
line' 'né 夜' 'back\\slash'; do echo "$name" > "./$name"; done; printf '\\0\\377' > image.bin
    chmod +x .gitignore; ln -s /nowhere link; rm -r src poem.txt; echo file > src; mkdir poem.txt; echo in > poem.txt/in`);
  expect(paths).toEqual(expect.arrayContaining(['-rf', ':(top)*', 'a "b"\tc', 'new\nline', 'né 夜']));
  await rig.copies.acceptAsFiles(copy, head);
  expect(project.files).toEqual(contentsOf(copy.top));
  expect(project.sh('git add -A; git write-tree')).toBe(project.sh(`git rev-parse ${head}^{tree}`));
});

test.skipIf(process.platform !== 'linux')('a name that is not UTF-8 arrives', async ({ rig, project }) => {
  const name = `"$(printf 'caf\\351')"`;
  const { copy, head } = await rig.run(`echo x > ${name}`);
  await rig.copies.acceptAsFiles(copy, head);
  expect(project.sh(`cat ${name}`)).toBe('x');
});

test("a renamed file takes the owner's edit along", async ({ rig, project }) => {
  const { copy, head } = await rig.run(`${TEN}; mv poem.txt verse.txt`);
  project.write({ 'poem.txt': `zero\n${POEM}` });
  await rig.copies.acceptAsFiles(copy, head);
  expect([project.files['poem.txt'], project.files['verse.txt']]).toEqual([undefined, `zero\n${POEM}ten\n`]);
});

test('what the owner has done likewise is no clash', async ({ rig, project }) => {
  const script = `${TEN}; mv poem.txt verse.txt; rm src/app.js; echo x > x`;
  const { copy, head } = await rig.run(script);
  project.sh(script);
  await rig.copies.acceptAsFiles(copy, head);
  expect(project.files).toEqual(contentsOf(copy.top));
});

test('with autocrlf, line endings are neither a change nor a clash', async ({ rig, project }) => {
  project.sh('git config core.autocrlf true');
  const { copy, head, files } = await rig.run(`printf 'ten\\r\\n' >> poem.txt`);
  expect(files).toEqual([{ path: 'poem.txt', added: 1, removed: 0 }]);
  project.write({ 'poem.txt': `zero\n${POEM}`.replaceAll('\n', '\r\n') });
  await rig.copies.acceptAsFiles(copy, head);
  expect(project.files['poem.txt']).toBe(`zero\n${POEM}ten\n`.replaceAll('\n', '\r\n'));
});

test.for([
  ['the same line', TEN, 'echo TEN >> poem.txt', 'poem.txt'],
  ['a newer commit', TEN, 'echo TEN >> poem.txt; git commit -qam Newer', 'poem.txt'],
  ['a file that the owner deleted', TEN, 'rm poem.txt', 'poem.txt'],
  ['a deleted file that the owner edited', 'rm poem.txt', TEN, 'poem.txt'],
  ['a binary file', `printf '\\0' >> poem.txt`, 'echo 0 | cat - poem.txt > t; mv t poem.txt', 'poem.txt'],
  ['an untracked file', 'echo x > x', 'echo mine > x', 'x'],
  ['an ignored file', ': > .gitignore; echo x > .env', 'echo KEY > .env', '.env'],
  ['a file where a rename leads', 'mv poem.txt x', 'echo mine > x', 'poem.txt, x'],
  ['a file in a folder that becomes a file', 'rm -r src; echo x > src', 'echo KEY > src/.env', 'src/.env'],
  ['a file where a folder is needed', 'mkdir d; echo x > d/x', 'echo mine > d', 'd'],
  ['a link where a folder is needed', 'mkdir d; echo x > d/x', 'ln -s src d', 'd'],
  ['a link in place of the file', TEN, 'mv poem.txt moved; ln -s moved poem.txt', 'poem.txt'],
])('%s is a conflict that names it and changes nothing', async ([, turn, owner, named], { rig, project }) => {
  const { copy, head } = await rig.run(`echo harmless > a; ${turn}`);
  project.sh(owner!);
  const before = project.files;
  await expect(rig.copies.acceptAsFiles(copy, head)).rejects.toMatchObject({
    code: 'conflict',
    message: expect.stringContaining(` in ${named}. Nothing`),
  });
  expect(project.files).toEqual(before);
});

test.skipIf(process.getuid?.() === 0)(
  'a file that cannot be written undoes the rest, until that is mended',
  async ({ rig, project }) => {
    const { copy, head } = await rig.run(`${TEN}; rm .gitignore; mkdir a; echo x | tee a/x > src/app.js`);
    project.sh('chmod a-w src');
    const before = project.files;
    await expect(rig.copies.acceptAsFiles(copy, head)).rejects.toThrow(/src.*Check its permissions/);
    expect([project.files, existsSync(join(project.top, 'a'))]).toEqual([before, false]);
    project.sh('chmod u+w src');
    await rig.copies.acceptAsFiles(copy, head);
    expect(project.files).toEqual(contentsOf(copy.top));
  },
);

test('repeated half-way it finishes, or undoes its half if the owner has edited the rest', async ({
  rig,
  project,
}) => {
  const { copy, head } = await rig.run(`${TEN}; echo x > src/app.js`);
  await rig.copies.acceptAsFiles(copy, head);
  project.write({ 'src/app.js': 'app\n', [`src/.${copy.id}.partial`]: 'x' });
  await rig.copies.acceptAsFiles(copy, head);
  expect(project.files).toEqual(contentsOf(copy.top));
  project.write({ 'src/app.js': 'mine\n' });
  await expect(rig.copies.acceptAsFiles(copy, head)).rejects.toThrow('src/app.js');
  expect(project.files).toMatchObject({ 'poem.txt': POEM, 'src/app.js': 'mine\n' });
});
