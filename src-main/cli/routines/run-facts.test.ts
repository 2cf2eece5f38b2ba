import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { runFacts } from './run-facts.ts';

function commandsFor(allow: string | undefined): string[] {
  const blocked = [{ kind: 'write', target: '/srv/a', allow } as const];
  return runFacts({ id: 'run_1', blocked }, 'Ada B').flatMap(([label, value]) =>
    label === 'To allow it' ? String(value) : [],
  );
}

test.skipIf(process.platform === 'win32').each(['/srv', "/srv/it's $(echo x); `echo y` *", '~/a b'])(
  'the command that allows %j gives a shell just that',
  (allow) => {
    const script = `routines() { printf '%s\\n' "$@"; }; ${commandsFor(allow)}`;
    const words = execFileSync('/bin/sh', ['-c', script], { env: {}, encoding: 'utf8' });
    expect(words).toBe(['bots', 'edit', 'Ada B', '--allow-write', allow, ''].join('\n'));
  },
);

test.each([undefined, '/srv/a\nb', '/\u001B]0;srv\u0007'])('no command is offered for %j', (allow) => {
  expect(commandsFor(allow)).toEqual([]);
});
