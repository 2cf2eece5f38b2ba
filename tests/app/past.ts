import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { ulid } from 'ulid';
import { insertInto } from '../../src-main/store/history-database.ts';
import { messageSchema } from '../../src-shared/message.ts';
import type { Routine } from '../../src-shared/routine.ts';
import { runSchema } from '../../src-shared/run.ts';

/** A run's own fields, how long it took, and what its bot wrote. */
export type PastRun = Record<string, unknown> & { seconds?: number; output?: string };

/** Files runs, given newest first, that would take days to make. The newest was `gapMinutes` ago. */
export function addPast(dataFolder: string, routine: Routine, gapMinutes: number, past: PastRun[]) {
  using database = new DatabaseSync(join(dataFolder, 'history.db'), { timeout: 30_000 });
  const [fileRun, fileMessage] = [
    database.prepare(insertInto('runs')),
    database.prepare(insertInto('messages')),
  ];
  const { id: routineId, botId, prompt: text } = routine;
  const thisMinute = Math.floor(Date.now() / 60_000);
  database.exec('BEGIN IMMEDIATE');
  past.forEach(({ seconds = 1, output, ...fields }, index) => {
    const at = (thisMinute - (index + 1) * gapMinutes) * 60_000;
    const name = ulid(at).toLowerCase();
    const [id, messageId] = [`run_${name}`, output === undefined ? undefined : `msg_${name}`];
    const [due, endedAt] = [at, at + seconds * 1000].map((time) => new Date(time).toISOString());
    const turn = {
      routineId,
      status: 'done',
      startedAt: fields.status === 'skipped' ? undefined : due,
      endedAt,
      ...fields,
    };
    const run = runSchema.parse({
      id,
      messageId,
      scheduledFor: due,
      scheduledForLocal: due,
      trigger: 'schedule',
      ...turn,
    });
    fileRun.run(id, routineId, at, JSON.stringify(run));
    if (!messageId) return;
    const sent = { id: messageId, botId, runId: id, kind: 'routine', text, createdAt: due, tries: 1 };
    const message = messageSchema.parse({ ...sent, output, outputChars: output!.length, ...turn });
    const limits = { timeoutSeconds: routine.timeoutSeconds, leaveRunning: false };
    fileMessage.run(messageId, botId, at, JSON.stringify({ ...message, turn: limits }));
  });
  database.exec('COMMIT');
}
