import { copyFileSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import lock from '../package-lock.json' with { type: 'json' };
import manifest from '../package.json' with { type: 'json' };
import { findElectron, PROJECT, run } from './electron.ts';

/** Builds this system's installers into dist/, from out/. */

const TARGETS: Partial<Record<NodeJS.Platform, string[]>> = {
  linux: ['deb', 'AppImage'],
  darwin: ['dmg'],
  win32: ['nsis'],
};
const BUILDER = ['electron-builder/cli.js', '--config=packaging/electron-builder.yml', '--publish=never'];

async function tool([script = '', ...args]: string[]): Promise<void> {
  const code = await run([process.execPath, join(PROJECT, 'packaging/node_modules', script), ...args]);
  if (code !== 0) process.exit(code);
}

async function forLinux(targets: string[], compress: boolean): Promise<void> {
  const electron = dirname(findElectron());
  const version = readFileSync(join(electron, 'version'), 'utf8').trim();
  const named = manifest.devDependencies.electron;
  if (version !== named)
    console.warn(`This is Electron ${version}, not ${named}. Do not release the result.`);
  const target = targets.includes('AppImage') ? 'AppImage' : 'dir';
  await tool([...BUILDER, '--linux', target, `-c.electronDist=${electron}`, `-c.electronVersion=${version}`]);
  if (!targets.includes('deb')) return;

  // electron-builder's own deb downloads its tools, and links /usr/bin to the app where we want the command.
  const unpacked = join(
    PROJECT,
    'dist',
    process.arch === 'x64' ? 'linux-unpacked' : `linux-${process.arch}-unpacked`,
  );
  copyFileSync(join(PROJECT, 'LICENSE'), join(unpacked, 'LICENSE'));
  copyFileSync(join(electron, 'version'), join(unpacked, 'version'));
  await tool([
    'electron-installer-debian/src/cli.js',
    '--config=packaging/linux/debian.json',
    `--src=${unpacked}`,
    '--dest=dist',
    `--arch=${process.arch === 'x64' ? 'amd64' : process.arch}`,
    `--compression=${compress ? 'xz' : 'none'}`,
  ]);
}

async function forMac(): Promise<void> {
  // npm installs the keychain's native module only for this computer's processor.
  const { version } = lock.packages['node_modules/@napi-rs/keyring'];
  const modules = ['arm64', 'x64'].map((arch) => `@napi-rs/keyring-darwin-${arch}@${version}`);
  const code = await run(['npm', 'install', '--no-save', '--force', '--ignore-scripts', ...modules]);
  if (code !== 0) process.exit(code);
  await tool([...BUILDER, '--mac', 'dmg', '--arm64', '--x64']);
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { uncompressed: { type: 'boolean' } },
});
const possible = TARGETS[process.platform] ?? [];
const unknown = positionals.find((target) => !possible.includes(target));
if (unknown !== undefined) {
  console.error(`“${unknown}” cannot be built on this system. Choose from: ${possible.join(', ')}.`);
  process.exit(2);
}

if (process.platform === 'linux')
  await forLinux(positionals.length > 0 ? positionals : possible, !values.uncompressed);
else if (process.platform === 'win32') await tool([...BUILDER, '--win', 'nsis']);
else await forMac();
