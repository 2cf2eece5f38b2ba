import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connectClient } from '../src-main/api/socket/client.ts';
import { startService } from '../src-main/api/service.ts';
import { hasEnded } from '../src-shared/ended.ts';
import type { Run } from '../src-shared/run.ts';
import { COMMAND } from '../tests/daemon/sandbox.ts';
import { addShellRoutine } from '../tests/daemon/shell-routine.ts';
import { processesOf } from '../tests/faults/witness.ts';
import { heapMiB, report, rounded, type Row } from './measure.ts';

const RUNS = Number(process.env.RUNS ?? 20_000);
const WARM_UP = RUNS / 10;
/** Compiled code settles slowly. A leak of 60 bytes a run would exceed this. */
const HEAP_SLACK_MIB = 1;

interface Reading {
  heap: number;
  files: number;
  handles: number;
  processes: number;
}

function inWords({ heap, files, handles, processes }: Reading): string {
  return `heap ${rounded(heap)} MiB, ${files} open files, ${handles} handles, ${processes} child processes`;
}

/** The whole service with real shell processes, each of which leaves a child behind for it to end. */
async function soakRow(root: string): Promise<Row> {
  const home = join(root, 'data');
  Object.assign(process.env, {
    HOME: root,
    SHELL: '/bin/sh',
    ROUTINES_HOME: home,
    ROUTINES_RATE_LIMIT: '0',
    ROUTINES_KEYCHAIN: 'off',
  });
  const notifier = { show: async (): Promise<void> => {} };
  const service = await startService({ home, owner: 'daemon', notifier, commandPath: COMMAND });
  const client = await connectClient(home);
  const { id } = await addShellRoutine(client, 'Soak', 'echo "run $$"; setsid -f sleep 600 >/dev/null 2>&1');
  let ending = Promise.withResolvers<Run>();
  service.api.listen((news) => news.type === 'routine.run' && hasEnded(news.run) && ending.resolve(news.run));

  async function after(runs: number): Promise<Reading> {
    for (let count = 0; count < runs; count++) {
      ending = Promise.withResolvers();
      await client.call('routines.runNow', { id });
      const run = await ending.promise;
      if (run.status !== 'done') throw new Error(`A run ended as ${run.status}: ${run.detail}`);
    }
    await client.call('app.status', {});
    return {
      heap: heapMiB(),
      files: readdirSync('/proc/self/fd').length,
      handles: process.getActiveResourcesInfo().filter((kind) => !/Req|Immediate/.test(kind)).length,
      processes: processesOf({ root }).length,
    };
  }

  const early = await after(WARM_UP);
  const late = await after(RUNS - WARM_UP);
  client.close();
  await service.stop();
  return {
    name: `${rounded(RUNS)} shell runs in a row`,
    figure: inWords(late),
    baseline: `after ${rounded(WARM_UP)}: ${inWords(early)}`,
    target: `flat (the heap within ${HEAP_SLACK_MIB} MiB)`,
    met:
      late.heap <= early.heap + HEAP_SLACK_MIB &&
      late.files <= early.files &&
      late.handles <= early.handles &&
      late.processes === 0,
  };
}

if (import.meta.main) {
  const root = mkdtempSync(join(tmpdir(), 'routines-bench-'));
  report([await soakRow(root).finally(() => rmSync(root, { recursive: true }))]);
}
