import { LIMITS } from '../../src-shared/limits.ts';
import { isOpen } from '../../src-shared/ended.ts';
import type { OpenRun } from '../../src-shared/run.ts';
import { requireBot } from '../bots/bots.ts';
import { envelopeFor } from '../runtimes/envelope.ts';
import { BoundedOutput } from '../bots/output.ts';
import type { Runtime, TurnResult } from '../runtimes/runtime.ts';
import { outranStop, withRemark } from '../bots/turn-ending.ts';
import { durationInWords, SECOND } from '../host/durations.ts';
import type { Context } from '../context.ts';
import type { StoredRoutine } from '../store/state.ts';
import { skip } from './admission.ts';
import type { RunEnding } from '../routines/runs.ts';

/** Of a gate's complaint, this much of the end goes into the run's `detail`. */
const COMPLAINT_CHARS = 1000;
/** Each end of a long output, leaving room within the limit for the line that stands for the middle. */
const END_CHARS = LIMITS.gateOutputChars / 2 - 25;

export type GateVerdict = { status: 'open'; output: string } | (RunEnding & Pick<OpenRun, 'gateOutput'>);

interface Printed {
  stdout: string;
  stderr: string;
}

/** Only a silent exit 1 means "no change". A script that crashes exits 1 too, and must never pass for that. */
function judgeGate(result: TurnResult, { stdout, stderr }: Printed): GateVerdict {
  const complaint = stderr.slice(-COMPLAINT_CHARS).toWellFormed().trim();
  const nothing = withRemark(skip('gate', 'The gate found nothing to do.'), result);
  if (result.status === 'done')
    return result.foundNothing && !stdout && !complaint ? nothing : { status: 'open', output: stdout };
  if (result.status === 'failed' && result.exitCode === 1 && !result.broke && !complaint) return nothing;
  const { detail } = withRemark({ detail: `The gate failed. ${result.detail}` }, result);
  return { status: 'failed', reason: 'error', detail: `${detail}\n${complaint}`.trim() };
}

function timedOut(limit: number, result: TurnResult): GateVerdict {
  const detail = `The gate was stopped at its time limit of ${durationInWords(limit)}.`;
  return withRemark({ status: 'failed', reason: 'timeout', detail } as const, result);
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
  const cancelTimeout = alarm.limit(limit, () => timeout.abort());
  const stdout = new BoundedOutput(END_CHARS, END_CHARS);
  const stderr = new BoundedOutput(END_CHARS, END_CHARS);
  const both = new BoundedOutput(END_CHARS, END_CHARS);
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
      write: (text) => [stdout, both].forEach((output) => output.write(text)),
      writeError: (text) => [stderr, both].forEach((output) => output.write(text)),
      showWait: (detail) =>
        void commits.record(() => {
          const current = live.runs.get(run.id);
          if (current && isOpen(current) && current.hold?.for === 'gate')
            live.runs.put({ ...current, detail: `The gate's script has ended. ${detail}` });
        }),
      agent: undefined,
      track: (gateProcess) =>
        void commits.record(() => {
          const current = live.routines.get(routine.id);
          if (current) live.routines.put({ ...current, gateProcess });
        }),
    })
    .finally(cancelTimeout);
  const textOf = (output: BoundedOutput): string => output.read().output.trimEnd();
  const verdict =
    timeout.signal.aborted && !outranStop(result, 'timeout')
      ? timedOut(limit, result)
      : judgeGate(result, { stdout: textOf(stdout), stderr: textOf(stderr) });
  const gateOutput = textOf(both);
  return verdict.status === 'open' || !gateOutput ? verdict : { ...verdict, gateOutput };
}
