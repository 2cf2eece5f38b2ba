import { cpSync, existsSync, lstatSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import manifest from '../../package.json' with { type: 'json' };
import { PROJECT } from '../../scripts/electron.ts';
import { expect } from '../app/harness.ts';
import { execute, test, type User } from './installed.ts';

/** A terminal's environment: nothing of the `npm run` that started these tests, whose PATH holds the project's tools. */
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|cache)$)/i.test(name)),
  ),
  PATH: process.env
    .PATH!.split(':')
    .filter((folder) => !folder.includes('node_modules'))
    .join(':'),
};

/** A repository of the project's files as they are now, committed or not. */
async function repositoryIn(folder: string): Promise<string> {
  const git = (cwd: string, ...args: string[]) =>
    execute('git', ['-c', 'safe.directory=*', ...args], { cwd });
  const { stdout } = await git(PROJECT, 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
  const files = stdout.split('\0').filter((file) => file && existsSync(join(PROJECT, file)));
  for (const file of files) cpSync(join(PROJECT, file), join(folder, file));
  await git(folder, 'init');
  await git(folder, 'add', '--all');
  await git(folder, '-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '--message=Test');
  return folder;
}

/** Installs as root, and gives the command to a user who has Node and nothing else. */
async function install(user: User, ...what: string[]): Promise<string> {
  const prefix = join(user.home, 'global');
  await execute('npm', ['install', '--global', '--prefix', prefix, ...what], { cwd: user.home, env });
  expect(lstatSync(join(prefix, 'lib/node_modules/routines')).isDirectory()).toBe(true);
  // The user may not be able to reach the checkout's own.
  cpSync(process.execPath, join(user.home, 'bin/node'), { dereference: true });
  return join(prefix, 'bin/routines');
}

test('installed from a tarball, the command runs the daemon and a routine, and uses the keychain', async ({
  user,
}) => {
  // Packing builds, so it is done in a copy, away from the build that the .deb is being made of.
  const copy = await repositoryIn(join(user.home, 'copy'));
  symlinkSync(join(PROJECT, 'node_modules'), join(copy, 'node_modules'));
  await execute('npm', ['pack'], { cwd: copy, env });
  const command = await install(user, join(copy, `routines-${manifest.version}.tgz`));
  await user.expectWorkingCommand(command);
  await user.expectWorkingKeychain(command, 'daemon');
});

test('installed from a git address, the command runs the daemon and a routine, and uses the keychain', async ({
  user,
}) => {
  const address = `git+${pathToFileURL(await repositoryIn(join(user.home, 'repository'))).href}`;
  const command = await install(user, '--install-links', address);
  await user.expectWorkingCommand(command);
  await user.expectWorkingKeychain(command, 'daemon');
});
