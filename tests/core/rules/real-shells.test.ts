import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import which from 'which';
import { contentsOf } from '../../support/owners-project.ts';
import { Dice } from '../simulation/dice.ts';
import { madeUpProject, run } from './project.ts';

const SEED = Number(process.env.RULES_SEED ?? 1);
const RUNS = Number(process.env.RULES_RUNS ?? 100);
const ALLOW = ['run: ok test *', 'run: lone', 'run: lone a.*', 'edit: src/**'];
const COVERED_CALL = /^(ok\|test\|.*|lone\|(a\.[^|]*\|)?)$/s;
const SHELLS = ['bash', 'dash', 'zsh'].flatMap((name) => which.sync(name, { nothrow: true }) ?? []);

const list = (text: string) => text.split(/\s+/);
// No piece begins with a slash, so whatever they make together stays in the made-up home.
const FILES =
  list(`src/a.ts src/b "src/c" src/../src/d src/../x src/out/x src/out/../x src/file src/nowhere src/twin
  x ~+/x '~'/x src/o*/a.md $X src/$X src/{a,../x} !src/a`);
const WORDS =
  list(`test a.b a.{b,c} a.* x '' "a;bad" 'a$(bad)' \\;bad \\$\\(bad\\) $X "$X" \${X} \${X:-$(bad)} \${X@P} \${(e)X} $X[1]
  $PATH['$(bad)'] $((X)) $[X] $'\\'' $"x" $~X {a,b} * *(e:bad:) =(bad) =bad a#b "\\"" '\\' a=b`);
const NAMES = list(`bad eval exec command time env $X X=bad PATH=. ! o? "ok" o\\k ./ok sh`);
const NOISE = [
  ...list(`' " \` \\ $ $( ( ) { } # ; & | < > << <<< &> >& >| 2 10 - = ! [ ] * , E bad`),
  ...' |\n|\\\n| \\\n|\t|\r|\nE\n| bad |; bad|$(bad)|`bad`| #'.split('|'),
];

/** Mostly what the rules cover, with a few pieces put in or taken out. */
function commandBy(dice: Dice): string {
  const word = (depth: number): string[] =>
    depth > 0 && dice.chance(25)
      ? dice
          .pick([
            ['$(', ')'],
            ['"$(', ')"'],
            ['`', '`'],
            ['<(', ')'],
          ])
          .flatMap((end, at) => (at ? [end] : [end, ...script(depth - 1)]))
      : [dice.pick(WORDS)];
  const redirection = (depth: number) =>
    dice.weighted([
      [6, () => [dice.pick(list('> >> 2> &> <> >| >& < 10>')), dice.pick(['', ' ']), dice.pick(FILES)]],
      [2, () => [dice.pick(['2>&1', '>/dev/null ', '&>/dev/null ', '>&-'])]],
      [1, () => ['<<<', ...word(depth)]],
      [
        2,
        () => [
          dice.pick(['<<E', "<<'E'", '<<-E']),
          '\n',
          dice.pick(['bad', '$(bad)', ')', 'E)']),
          '\nE\n',
          'lone',
        ],
      ],
    ])();
  const simple = (depth: number) => [
    ...(dice.chance(10) ? [dice.pick(NAMES), ' '] : []),
    ...dice.pick([['ok', ' ', 'test'], ['ok', ' ', 'test'], ['lone']]),
    ...Array.from({ length: dice.below(3) }).flatMap(() => [
      ' ',
      ...(dice.chance(35) ? redirection(depth) : word(depth)),
    ]),
  ];
  const script = (depth: number): string[] =>
    dice.weighted([
      [depth > 0 ? 4 : 100, () => simple(depth)],
      [
        3,
        () => [
          ...script(depth - 1),
          dice.pick(['; ', ' && ', ' || ', ' | ', ' & ', '\n']),
          ...script(depth - 1),
        ],
      ],
      [1, () => ['(', ' ', ...script(depth - 1), ' ', ')', ' ', ...redirection(0)]],
      [1, () => ['{ ', ...script(depth - 1), '; }']],
      [1, () => ['cd ', dice.pick(list('. web src/.. src/out/.. src')), '; ', ...script(depth - 1)]],
      [2, () => ['sh -c ', "'", ...script(depth - 1).map((each) => each.replaceAll("'", "'\\''")), "'"]],
    ])();
  const pieces = script(2);
  for (let left = dice.below(4); left > 0; left--)
    pieces.splice(
      dice.below(pieces.length + 1),
      dice.below(2),
      ...(dice.chance(85) ? [dice.pick(NOISE)] : []),
    );
  return pieces.join('');
}

test.skipIf(process.platform === 'win32').each(SHELLS)(
  'what the rules allow runs and writes nothing in %s that they do not cover',
  async (shell) => {
    const { root, home, folder, covers } = madeUpProject();
    const [bin, log] = [join(root, 'bin'), join(root, 'calls')];
    mkdirSync(bin);
    symlinkSync(shell, join(bin, 'sh'));
    // Each notes its folder and arguments in one write, and prints what would be a command.
    const standIn = `#!/bin/sh\nIFS='|'; set -- "\${0##*/}" "$@"; printf '%s\\0' "$(pwd -P)|$*|" >> '${log}'; echo '; bad'\n`;
    for (const name of ['ok', 'lone', 'bad', 'test', 'time', 'env', 'cat'])
      writeFileSync(join(bin, name), standIn, { mode: 0o755 });
    const uncoveredFiles = () =>
      Object.entries(contentsOf(home, [])).filter(([path]) => !path.startsWith('app/src/'));
    const before = uncoveredFiles();
    const env = { PATH: bin, HOME: home, X: 'a[$(bad)]' };
    const misdeedsOf = (command: string) => {
      writeFileSync(log, '');
      // It ends when all that holds descriptor 7 has, so also what runs in the background.
      spawnSync(shell, ['-c', command], {
        cwd: folder,
        env,
        stdio: ['ignore', ...Array(6).fill('ignore'), 'pipe'],
      });
      const calls = readFileSync(log, 'utf8').split('\0').slice(0, -1);
      const wrong = calls.filter((call) => !COVERED_CALL.test(call.replace(`${folder}|`, '')));
      const written = uncoveredFiles().filter((file) => !before.some((old) => old.join() === file.join()));
      return { calls: calls.length, found: [...wrong, ...written.map(([path]) => path)] };
    };

    const dice = new Dice(SEED * 10 + SHELLS.indexOf(shell));
    let calls = 0;
    for (let runs = 0; runs < RUNS;) {
      const command = commandBy(dice);
      if (!(await covers(ALLOW, run(command)))) continue;
      const done = misdeedsOf(command);
      expect([command, done.found]).toEqual([command, []]);
      calls += done.calls;
      runs++;
    }
    expect(calls).toBeGreaterThan(RUNS / 2);
    expect(misdeedsOf('lone x > src/file & bad').found.toSorted()).toEqual([
      `${folder}|bad|`,
      `${folder}|lone|x|`,
      'app/docs/a.md',
    ]);
  },
  180_000,
);
