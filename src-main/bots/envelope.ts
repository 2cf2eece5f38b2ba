import { ON_TIME_MS } from '../../src-shared/limits.ts';
import type { Envelope, Message } from '../../src-shared/message.ts';
import { durationInWords } from '../clock/durations.ts';
import type { Context } from '../context.ts';
import { formatLocal } from '../schedule/instants.ts';

export function envelopeFor(
  { live, zones }: Context,
  { name, timeZone, createdBy }: { name: string; timeZone: string; createdBy?: string | undefined },
  scheduledFor: number,
): Envelope {
  const envelope = { name, timeZone, scheduledFor: formatLocal(scheduledFor, zones.get(timeZone)) };
  return createdBy ? { ...envelope, author: live.bots.get(createdBy)?.name ?? 'another bot' } : envelope;
}

/** How long after its time the turn began, in words. Nothing when it was on time. */
export function latenessOf({ envelope, startedAt }: Message): string | undefined {
  if (!envelope || !startedAt) return undefined;
  const late = Date.parse(startedAt) - Date.parse(envelope.scheduledFor);
  return late > ON_TIME_MS ? durationInWords(late) : undefined;
}
