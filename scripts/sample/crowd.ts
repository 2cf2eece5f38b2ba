import { join } from 'node:path';
import { HOUR, MINUTE } from '../../src-main/host/durations.ts';
import { formatInstant } from '../../src-main/schedule/instants.ts';
import { indexBatch } from '../../src-main/queries/search/output-index.ts';
import { insertInto } from '../../src-main/store/history-database.ts';
import { History } from '../../src-main/store/history.ts';
import { idMaker } from '../../src-main/store/ids.ts';
import { WEEKDAYS } from '../../src-shared/schedule.ts';
import { ManualClock } from '../../tests/core/support/manual-clock.ts';
import { type Actor, startManualCore } from './manual-core.ts';

const act: Actor = ({ write, message: { text } }) => {
  write(`Copied 12 files for ${text}.\n`);
  return text.endsWith('77')
    ? { status: 'failed', reason: 'error', detail: 'It broke.', ms: 900 }
    : { status: 'done', ms: 900 };
};

/** Repeats each record that history holds on earlier days, since running them all would take many minutes. */
function repeatHistory(history: History, days: number): void {
  const read = (shelf: string): Record<string, string>[] =>
    history.select(`SELECT record FROM ${shelf}`).map(({ record }) => JSON.parse(String(record)));
  const messages = new Map(read('messages').map((message) => [message.id, message]));
  const runs = read('runs');
  for (let day = days; day > 0; day--) {
    const clock = new ManualClock(formatInstant(Date.now() - (day + 1) * 24 * HOUR));
    const newId = idMaker(clock, []);
    history.write(
      runs.flatMap((run, index) => {
        const at = clock.now() + Math.floor((index * 24 * HOUR) / runs.length);
        const [runId, messageId, time] = [newId('run'), newId('msg'), formatInstant(at)];
        const times = { startedAt: time, endedAt: formatInstant(at + 900) };
        const message = { ...messages.get(run.messageId), ...times, id: messageId, runId, createdAt: time };
        const copy = { ...run, ...times, id: runId, messageId, scheduledFor: time, scheduledForLocal: time };
        return [
          { sql: insertInto('runs'), values: [runId, String(run.routineId), at, JSON.stringify(copy)] },
          {
            sql: insertInto('messages'),
            values: [messageId, String(messages.get(run.messageId)?.botId), at, JSON.stringify(message)],
          },
        ];
      }),
    );
  }
}

/** Daily routines, all unread and one in a hundred failing, with a run each for `days` days. None is due for an hour. */
export async function seedCrowd(home: string, routines: number, days: number): Promise<void> {
  const now = Date.now();
  const { call, passTo, stop } = await startManualCore(home, 'UTC', now - 5 * MINUTE, act);
  const botId = (await call('bots.list', {})).bots[0]?.id ?? '';
  const made = await Promise.all(
    Array.from({ length: routines }, (_, index) => {
      const time = formatInstant(now + HOUR + (index * 22 * HOUR) / routines).slice(11, 16);
      const schedule = { kind: 'weekly' as const, days: [...WEEKDAYS], times: [time] };
      return call('routines.create', {
        botId,
        name: `Backup of project ${index}`,
        prompt: `project ${index}`,
        schedule,
      });
    }),
  );
  await Promise.all(made.map(({ routine }) => call('routines.runNow', { id: routine.id })));
  await passTo(now - 4 * MINUTE);
  await stop();

  const history = new History(join(home, 'history.db'));
  repeatHistory(history, days - 1);
  while (indexBatch(history));
  history.close();
}
