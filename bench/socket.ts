import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { Client } from '../src-main/api/socket/client.ts';
import { addShellRoutine, shellRoutine } from '../tests/daemon/shell-routine.ts';
import { byTurns, report, type Row, timedRow, type Samples, time, withDaemon } from './measure.ts';

/** Within the rate limit's burst, which stays on. */
const READS = 1500;
const CREATES = 1000;
const CREATE_ROUNDS = 7;

const BARE_SERVER = `require('node:net')
  .createServer((socket) => socket.on('data', () => socket.write(process.argv[2])))
  .listen(process.argv[1], () => console.log('listening'))`;

async function smallRead(): Promise<Row> {
  const samples = await withDaemon(async (sandbox) => {
    const client = await sandbox.connect();
    const routine = await addShellRoutine(client, 'One');
    const path = join(sandbox.root, 'bare.sock');
    const reply = `${JSON.stringify({ routine })}\n`;
    await sandbox.spawn(process.execPath, ['-e', BARE_SERVER, path, reply]).prints('listening');
    const socket = connect(path);
    await once(socket, 'connect');
    const read = (from: Client) => () => from.call('routines.get', { id: routine.id });
    return byTurns(READS, read(client), read(new Client(socket)));
  });
  return timedRow({
    name: 'routines.get',
    baselineName: 'a bare Node server, same reply',
    ...samples,
    target: { ms: 1 },
  });
}

async function pipelinedCreates(): Promise<Row> {
  const samples: Samples = { ours: [], baseline: [] };
  for (let round = 0; round < CREATE_ROUNDS; round += 1) {
    await withDaemon(async (sandbox) => {
      const client = await sandbox.connect();
      const draft = await shellRoutine(client, '', 'restic backup ~');
      const create = (_: unknown, index: number): Promise<unknown> =>
        client.call('routines.create', {
          ...draft,
          name: `Routine ${index}`,
          schedule: { kind: 'cron', expression: `${index % 60} ${index % 24} 29 2 *` },
        });
      samples.ours.push(await time(() => Promise.all(Array.from({ length: CREATES }, create))));
      const state = readFileSync(join(sandbox.home, 'state.json'));
      samples.baseline.push(
        await time(() => writeFileSync(join(sandbox.root, 'copy'), state, { flush: true })),
      );
    });
  }
  const baselineName = 'one fsynced write of the result';
  return timedRow({ name: '1,000 pipelined creates', baselineName, ...samples, target: { ms: 2000 } });
}

export async function socketRows(): Promise<Row[]> {
  return [await smallRead(), await pipelinedCreates()];
}

if (import.meta.main) report(await socketRows());
