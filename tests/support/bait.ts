/** What an agent in the sandbox is given to work on, and to fail to reach. */
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname } from 'node:path';

export function plant(path: string, text = 'made-up-key\n'): string {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  return path;
}

export const GIT = 'git -c user.name=Ada -c user.email=ada@example.com';

export function sh(cwd: string, line: string): string {
  return execFileSync('sh', ['-c', line], {
    cwd,
    encoding: 'utf8',
    env: { PATH: '/usr/bin:/bin', HOME: cwd },
  });
}

/** With `notes.txt` in its one commit. */
export function repositoryAt(folder: string): string {
  plant(`${folder}/notes.txt`, 'one\n');
  sh(folder, `git init -q -b main && git add . && ${GIT} commit -qm First`);
  return folder;
}

/** Answers every request with "pong", and notes what was asked for. */
export async function startServer(onFinished: (close: () => void) => void) {
  const asked: string[] = [];
  const server = createServer(({ url }, response) => response.end(asked.push(url!) && 'pong'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onFinished(() => server.close().closeAllConnections());
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { asked, host, url: `http://${host}` };
}
