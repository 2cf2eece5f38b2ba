import type { Message } from '../../src-shared/message.ts';
import type { FailReason, Run, SkipReason } from '../../src-shared/run.ts';
import { counted, formatDuration } from '../time/format.ts';

const REASONS: Record<FailReason | SkipReason, string> = {
  error: 'Ended with an error',
  dead_message: 'Could not be delivered',
  process_ended: 'Its process ended early',
  app_stopped: 'Routines stopped while it ran',
  timeout: 'Ran past its time limit',
  denied: 'A permission was denied',
  overlap: 'The previous run was still going',
  paused: 'The bot was paused',
  missed: 'The time was missed',
  budget: 'Its budget was used up',
  gate: 'Its gate found nothing to do',
  too_late: 'Too late to be of use',
  skip_date: 'A date to skip',
  skip_next: 'Skipped on request',
  all_paused: 'Everything was paused',
};

/** Why it failed or was skipped, in a few words; `detail` says more. */
export function reasonOf(item: Run | Message): string | undefined {
  if (item.status === 'dead') return REASONS.dead_message;
  if (item.status === 'skipped' && item.missedCount) {
    return `${item.missedMore ? 'More than ' : ''}${counted(item.missedCount, 'time')} missed`;
  }
  return 'reason' in item ? REASONS[item.reason] : undefined;
}

export function durationOf(item: { startedAt?: string; endedAt?: string }): string | undefined {
  return (
    item.startedAt && item.endedAt && formatDuration(Date.parse(item.endedAt) - Date.parse(item.startedAt))
  );
}

export const TRIGGERS: Record<Run['trigger'], string> = {
  schedule: 'On schedule',
  catch_up: 'Caught up late',
  manual: 'Run by hand',
};
