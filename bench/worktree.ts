import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { hasEnded } from '../src-shared/ended.ts';
import type { Run } from '../src-shared/run.ts';
import { Project } from '../tests/support/owners-project.ts';
import { Daemon } from './daemon.ts';
import { byTurns, quantile, report, rounded, type Row, timedRow } from './measure.ts';

const FILES = 10_000;
const ROUNDS = 5;
const OTHERS = 40;
const APART_MS = 100;
const EDIT = 'for n in 0 1 2 3 4; do echo more >> part-0/folder-$n/file-$n.js; done; echo new > new.js';
const BY_HAND = `git worktree add -q -b by-hand ../by-hand; cd ../by-hand; ${EDIT}
  git add -A; git -c user.name=Olive -c user.email=olive@example.com commit -qm Work; git diff --numstat main HEAD
  cd ../project; git worktree remove ../by-hand; git branch -qD by-hand`;

await using daemon = await new Daemon().start();
const { client, sandbox } = daemon;
const files = Array.from({ length: FILES }, (_, n) => [
  `part-${Math.floor(n / 500)}/folder-${n % 25}/file-${n}.js`,
  `export const value${n} = ${n};\n`.repeat(60),
]);
const project = new Project(join(sandbox.root, 'project'), sandbox.env).init();
project.sh('git config gc.auto 0');
project.write(Object.fromEntries(files)).commit().sh('git gc -q');

const [routine] = await daemon.addRoutines(1, () => ({
  prompt: EDIT,
  workspace: 'worktree',
  folders: [project.top],
}));
// A bot of their own, so that they wait for no turn of the other's.
const { bot } = await client.call('bots.create', { name: 'Others', runtime: { kind: 'shell' } });
const others = await daemon.addRoutines(2 * OTHERS, (index) => ({ name: `Other ${index}`, botId: bot.id }));
await client.subscribe(['routine.run']);

/** Gives the next `count` of these runs, each when it first passes the test, with the time at which that was heard. */
async function heard(count: number, isWanted: (run: Run) => boolean): Promise<{ run: Run; at: number }[]> {
  const found = new Map<string, { run: Run; at: number }>();
  const all = Promise.withResolvers<void>();
  const stopListening = client.listen((news) => {
    if (news.type !== 'routine.run' || found.has(news.run.id) || !isWanted(news.run)) return;
    if (found.set(news.run.id, { run: news.run, at: Date.now() }).size === count) all.resolve();
  });
  await all.promise.finally(stopListening);
  return [...found.values()];
}

async function runAndDiscard(): Promise<void> {
  const id = routine?.id ?? '';
  const ending = heard(
    1,
    (run) => run.routineId === id && hasEnded(run) && run.changes?.state !== 'discarded',
  );
  await client.call('routines.runNow', { id });
  const run = (await ending)[0]?.run;
  if (run?.changes?.files.length !== 6) throw new Error(`The run did not change six files: ${run?.detail}`);
  await client.call('changes.discard', { runId: run.id });
}

async function lateness(due: typeof others, meanwhile: () => Promise<unknown>): Promise<number[]> {
  const ids = new Set(due.map(({ id }) => id));
  let isOver = false;
  const begun = heard(due.length, (run) => ids.has(run.routineId) && run.startedAt !== undefined);
  void begun.then(() => (isOver = true));
  await daemon.makeDue(due, APART_MS);
  while (!isOver) await meanwhile();
  return (await begun).map(({ run, at }) => at - Date.parse(run.scheduledFor));
}

async function punctuality(): Promise<Row> {
  const idle = await lateness(others.slice(0, OTHERS), () => sleep(APART_MS));
  const busy = await lateness(others.slice(OTHERS), runAndDiscard);
  const words = (samples: number[]): string =>
    `worst ${rounded(quantile(samples, 1))} ms, median ${rounded(quantile(samples, 0.5))} ms`;
  return {
    name: `From due time to the turn beginning, for ${OTHERS} other routines meanwhile`,
    figure: words(busy),
    baseline: `with no worktree at work: ${words(idle)}`,
    target: 'none later than 250 ms',
    met: quantile(busy, 1) <= 250,
  };
}

const byHand = (): Promise<unknown> =>
  promisify(execFile)('/bin/sh', ['-ec', BY_HAND], { cwd: project.top, env: sandbox.env });
// The first run also asks the login shell, and loads the code.
await runAndDiscard();
const whole = timedRow({
  name: 'Preparing, collecting and discarding a run in a repository of 10,000 files',
  baselineName: 'git worktree add, add, commit, diff and worktree remove',
  ...(await byTurns(ROUNDS, runAndDiscard, byHand)),
  target: { times: 1.3 },
});
report([whole, await punctuality()]);
