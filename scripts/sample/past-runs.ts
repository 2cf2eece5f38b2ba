import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { ulid } from 'ulid';
import { closeOutput } from '../../src-main/bots/conversation.ts';
import { formatInstant } from '../../src-main/schedule/instants.ts';
import type { SqlWriter } from '../../src-main/store/database.ts';
import { DATABASE_FILE } from '../../src-main/store/files.ts';
import { savePieces } from '../../src-main/store/output.ts';
import { type AllRecords, recordsIn } from '../../src-main/store/records.ts';
import { messageShape, runShape } from '../../src-main/store/shapes.ts';
import type { Routine } from '../../src-shared/routine.ts';

type Tables = AllRecords & { sql: SqlWriter };

/** The fields of a run as the protocol gives them, how long it took, and what its bot wrote. */
export interface PastRun extends Record<string, unknown> {
  routine: Pick<Routine, 'id' | 'botId' | 'prompt'>;
  at: number;
  seconds?: number;
  output?: string;
}

/** Does `work` on the folder's database in one transaction. Routines may be running on the folder. */
export function writeBehindTheCore(home: string, work: (tables: Tables) => void): void {
  using database = new DatabaseSync(join(home, DATABASE_FILE), { timeout: 30_000 });
  const texts = new Map<string, ReturnType<DatabaseSync['prepare']>>();
  const select: SqlWriter['select'] = (text, ...values) => {
    const statement = texts.get(text) ?? database.prepare(text);
    texts.set(text, statement);
    return statement.all(...values);
  };
  const sql = { select, run: select };
  database.exec('BEGIN IMMEDIATE');
  work({ ...recordsIn(sql), sql });
  database.exec('COMMIT');
}

/** Stores ended runs that would take days to make. */
export function storePastRuns(home: string, past: Iterable<PastRun>): void {
  writeBehindTheCore(home, (tables) => putPastRuns(tables, past));
}

function putPastRuns({ sql, runs, messages, outputs }: Tables, past: Iterable<PastRun>): void {
  for (const { routine, at, seconds = 1, output, trigger = 'schedule', ...given } of past) {
    const name = ulid(at, Math.random).toLowerCase();
    const [id, messageId] = [`run_${name}`, output === undefined ? undefined : `msg_${name}`];
    const [due, endedAt] = [formatInstant(at), formatInstant(at + seconds * 1000)];
    const fields = { status: 'done', ...given };
    const attempts = fields.status === 'skipped' ? [] : [{ ...fields, messageId, startedAt: due }];
    const cause = { kind: trigger === 'manual' ? 'owner' : trigger };
    const phase = { is: 'ended', at: endedAt, ending: fields };
    runs.put(
      runShape.parse({ ...fields, id, routineId: routine.id, scheduledFor: due, cause, phase, attempts }),
    );
    if (!messageId) continue;
    const sent = {
      id: messageId,
      botId: routine.botId,
      routineId: routine.id,
      runId: id,
      kind: 'routine',
      text: routine.prompt,
    };
    const turn = {
      createdAt: due,
      startedAt: due,
      endedAt,
      tries: 1,
      timeoutSeconds: 3600,
      leaveRunning: false,
    };
    messages.put(messageShape.parse({ ...sent, ...turn, ...fields }));
    if (output) {
      savePieces(sql, messageId, [{ start: 0, text: output }]);
      outputs.put({ id: messageId, holder: routine.id });
    }
    closeOutput({ sql, outputs }, messageId, fields.status === 'failed');
  }
}
