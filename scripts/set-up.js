// Plain JavaScript, since it runs on the computer's own Node. It installs the Node that everything else runs on.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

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
  // On Windows npm is a batch file, which only a shell can start.
  const { status } = spawnSync('npm ci --include=dev --no-audit --no-fund --loglevel=error', {
    cwd: folder,
    shell: true,
    stdio: 'inherit',
  });
  process.exit(status ?? 1);
}
