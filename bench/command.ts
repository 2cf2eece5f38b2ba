import { COMMAND } from '../tests/daemon/sandbox.ts';
import { addShellRoutine } from '../tests/daemon/shell-routine.ts';
import { byTurns, report, type Row, timedRow, withDaemon } from './measure.ts';

const ROUNDS = 40;

async function list(count: number): Promise<Row> {
  const samples = await withDaemon(async (sandbox) => {
    const client = await sandbox.connect();
    await Promise.all(
      Array.from({ length: count }, (_, index) => addShellRoutine(client, `Routine ${index}`)),
    );
    const node =
      (...args: string[]) =>
      async () => {
        const { code, stderr } = await sandbox.spawn(process.execPath, args).ended;
        if (code !== 0) throw new Error(stderr);
      };
    return byTurns(ROUNDS, node(COMMAND, 'list'), node('-e', '0'));
  });
  const name = `routines list, ${count.toLocaleString('en')} routines`;
  return timedRow({ name, baselineName: 'node -e 0', ...samples, target: { times: 2.5 } });
}

export async function commandRows(): Promise<Row[]> {
  return [await list(20), await list(1000)];
}

if (import.meta.main) report(await commandRows());
