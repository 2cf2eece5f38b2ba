import type { Bot } from '../../src-shared/bot.ts';
import type { RoutineFields } from '../../src-shared/routine.ts';
import type { OpenRun, SkipReason } from '../../src-shared/run.ts';

export interface Skip {
  status: 'skipped';
  reason: SkipReason;
  detail: string;
}

export type Admission = { status: 'waiting' } | { status: 'queued'; detail: string } | Skip;

export interface Situation {
  bot: Pick<Bot, 'name' | 'paused'>;
  overlap: RoutineFields['overlap'];
  /** The routine's other open runs. */
  open: Pick<OpenRun, 'status'>[];
}

/** Whether a time that has come starts, queues or is skipped. */
export function admit({ bot, overlap, open }: Situation): Admission {
  if (bot.paused) return { status: 'skipped', reason: 'paused', detail: `${bot.name} was paused.` };
  if (open.length === 0) return { status: 'waiting' };
  if (open.some(({ status }) => status === 'queued')) {
    return {
      status: 'skipped',
      reason: 'overlap',
      detail: 'The previous run had not ended, and another was already queued.',
    };
  }
  return overlap === 'queue'
    ? { status: 'queued', detail: 'Waiting for the previous run to end.' }
    : { status: 'skipped', reason: 'overlap', detail: 'The previous run had not ended.' };
}
