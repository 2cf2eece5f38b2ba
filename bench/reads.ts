import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { LIMITS } from '../src-shared/limits.ts';
import type { Routine } from '../src-shared/routine.ts';
import { IMPORT_LIMITS } from '../src-shared/transfer.ts';
import { Daemon, dateIn } from './daemon.ts';
import { quantile, report, rounded, type Row, time } from './measure.ts';

const RUNS = 30;
const APART_MS = 100;
const MOST_DELAY_MS = 250;

type Request = { type: string } & Record<string, unknown>;

/** Gives the routines that are to run. Of the others, none comes due. */
async function fill(daemon: Daemon): Promise<Routine[]> {
  const skipDates = Array.from({ length: LIMITS.skipDates }, (_, day) => dateIn(day));
  const prompt = 'rsync -a ~/Documents backup:documents\n'.repeat(1000).slice(0, LIMITS.promptChars);
  const startDate = dateIn(2);
  await daemon.addRoutines(1000, () => ({
    schedule: { kind: 'cron', expression: '* * * * *' },
    startDate,
    skipDates,
  }));
  await daemon.addRoutines(2000, () => ({ prompt }));
  await daemon.addRoutines(7000, () => ({ schedule: { kind: 'interval', minutes: 240 } }));
  const action = { at: `${startDate}T12:00`, action: 'noop', one_shot: false };
  await Promise.all(
    Array.from({ length: LIMITS.deferredActions }, () => daemon.client.call('schedule.create', action)),
  );
  return daemon.addRoutines(RUNS);
}

/** Asks again and again. The replies are not parsed, which would keep this process from reading them. */
async function keepAsking({ sandbox }: Daemon, request: Request, until: AbortSignal): Promise<number[]> {
  const socket = connect(sandbox.socketPath);
  const answered = async (): Promise<void> => {
    socket.write(`${JSON.stringify(request)}\n`);
    for (let chunk: Buffer | undefined; chunk?.at(-1) !== 0x0a;) {
      [chunk] = await once(socket, 'data');
      if (chunk?.subarray(0, 9).toString() === '{"error":') throw new Error(chunk.toString());
    }
  };
  const times = [];
  while (!until.aborted) times.push(await time(answered));
  socket.destroy();
  return times;
}

async function delaysOf(daemon: Daemon, routines: Routine[]): Promise<number[]> {
  const [ended] = await Promise.all([daemon.runsEnded(RUNS), daemon.makeDue(routines, APART_MS)]);
  return ended.map(({ run }) => Date.parse(run.startedAt ?? '') - Date.parse(run.scheduledFor));
}

function inWords(delays: number[]): string {
  return `at most ${Math.max(...delays)} ms, median ${quantile(delays, 0.5)} ms`;
}

async function readRows(): Promise<Row[]> {
  await using daemon = await new Daemon().start();
  const routines = await fill(daemon);
  const path = join(daemon.sandbox.root, 'crontab');
  const line = (_: unknown, index: number): string => `${index % 60} 3 * * * backup --part ${index}\n`;
  writeFileSync(path, Array.from({ length: IMPORT_LIMITS.crontabLines - RUNS }, line).join(''));
  const reads: Request[] = [
    { type: 'agenda.next', count: LIMITS.listed },
    { type: 'agenda.days', from: dateIn(0), perHour: LIMITS.listed, bands: LIMITS.listed },
    { type: 'routines.list' },
    { type: 'schedule.list' },
    { type: 'search.routines', query: 'documents' },
    { type: 'transfer.export', format: 'json' },
    { type: 'transfer.export', format: 'ics' },
    { type: 'transfer.preview', path },
  ];
  await delaysOf(daemon, routines);
  const alone = await delaysOf(daemon, routines);
  const rows: Row[] = [];
  for (const request of reads) {
    const done = new AbortController();
    const [times, delays] = await Promise.all([
      keepAsking(daemon, request, done.signal),
      delaysOf(daemon, routines).finally(() => done.abort()),
    ]);
    rows.push({
      name: `From due time to the turn beginning, beside ${[request.type, request.format].join(' ').trim()}`,
      figure: `${inWords(delays)}; the read takes ${rounded(quantile(times, 0.5))} ms`,
      baseline: `with no read: ${inWords(alone)}`,
      target: `at most ${MOST_DELAY_MS} ms`,
      met: Math.max(...delays) <= MOST_DELAY_MS,
    });
  }
  return rows;
}

if (import.meta.main) report(await readRows());
