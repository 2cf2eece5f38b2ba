// Plain JavaScript, since it runs on the computer's own Node. It installs the Node that everything else runs on.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

// npm would leave a link to its own temporary clone, which it then deletes.
const {
  _PACOTE_NO_PREPARE_: fromGit,
  npm_config_global: global,
  npm_config_install_links: copied,
} = process.env;
if (fromGit && global && !copied) {
  console.error('To install Routines from git, add a flag: npm install --global --install-links <address>');
  process.exit(1);
}

const folder = resolve(process.argv[2] ?? '.');
const read = (...path) => JSON.parse(readFileSync(join(folder, ...path), 'utf8'));
const { packages } = read('package-lock.json');

const isInstalled = Object.keys(packages[''].devDependencies).every((name) => {
  const manifest = ['node_modules', name, 'package.json'];
  return (
    existsSync(join(folder, ...manifest)) &&
    read(...manifest).version === packages[`node_modules/${name}`].version
  );
});

if (!isInstalled) {
  console.log('Installing packages. This is done once.');
  // `npm install --global <git address>` passes its own flags down, and so prepares a clone with nothing installed.
  const flags =
    '--global=false --location=project --include=dev --prefer-offline --no-audit --no-fund --loglevel=error';
  // On Windows npm is a batch file, which only a shell can start.
  const { status } = spawnSync(`npm ci ${flags}`, {
    cwd: folder,
    shell: true,
    stdio: 'inherit',
  });
  process.exit(status ?? 1);
}
