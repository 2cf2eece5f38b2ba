import { LIMITS } from '../../src-shared/limits.ts';
import type { OpenRun } from '../../src-shared/run.ts';
import { shortened } from '../../src-shared/shortened.ts';
import { requireBot } from '../bots/bots.ts';
import { envelopeFor } from '../bots/envelope.ts';
import type { Runtime, TurnResult } from '../bots/runtimes/runtime.ts';
import { durationInWords, SECOND } from '../clock/durations.ts';
import type { Context } from '../context.ts';
import type { StoredRoutine } from '../store/state.ts';
import { skip } from './admission.ts';
import type { RunEnding } from './runs.ts';

const STDERR_CHARS = 1000;

export type GateVerdict = { status: 'open'; output: string } | RunEnding;

/** Only a silent exit 1 means "no change". A script that crashes exits 1 too, and must never pass for that. */
export function judgeGate(result: TurnResult, stdout: string, stderr: string): GateVerdict {
  if (result.status === 'done')
    return { status: 'open', output: shortened(stdout.trimEnd(), LIMITS.gateOutputChars) };
  const complaint = stderr.trim();
  if (result.status === 'failed' && result.exitCode === 1 && !complaint)
    return skip('gate', 'The gate found nothing to do.');
  return {
    status: 'failed',
    reason: 'error',
    detail: `The gate failed. ${result.detail}\n${complaint}`.trim(),
  };
}

/** Runs the gate as the shell bot would run it, in the folder and with the variables of the routine's own bot. */
export async function runGate(
  context: Context,
  shell: Runtime<'shell'>,
  { routine, run }: { routine: StoredRoutine; run: OpenRun },
  signal: AbortSignal,
): Promise<GateVerdict> {
  const { live, commits, alarm } = context;
  if (routine.gate === null) return { status: 'open', output: '' };
  const bot = requireBot(context, routine.botId);
  const limit = routine.gateTimeoutSeconds * SECOND;
  const timeout = new AbortController();
  const cancelTimeout = alarm.after(limit, () => timeout.abort());
  let stdout = '';
  let stderr = '';
  const result = await shell
    .run({
      bot,
      config:
        bot.runtime.kind === 'reminder'
          ? { kind: 'shell' }
          : { kind: 'shell', cwd: bot.runtime.cwd, env: bot.runtime.env },
      message: {
        id: run.id,
        text: routine.gate,
        envelope: envelopeFor(context, routine, Date.parse(run.scheduledFor)),
      },
      leaveRunning: false,
      signal: AbortSignal.any([signal, timeout.signal]),
      write: (text) => void (stdout += stdout.length > LIMITS.gateOutputChars ? '' : text),
      writeError: (text) => void (stderr = (stderr + text).slice(-STDERR_CHARS)),
      agent: undefined,
      track: (gateProcess) =>
        void commits.record(() => {
          const current = live.routines.get(routine.id);
          if (current) live.routines.put({ ...current, gateProcess });
        }),
    })
    .finally(cancelTimeout);
  if (!timeout.signal.aborted) return judgeGate(result, stdout, stderr);
  return {
    status: 'failed',
    reason: 'timeout',
    detail: `The gate was stopped at its time limit of ${durationInWords(limit)}.`,
  };
}
