/** The one way in for a run, and the one place where what `step` decides is written. */
import { Refusal } from '../../src-shared/errors.ts';
import { requireBot } from '../bots/bots.ts';
import { endMessage, envelopeFor, keepText, postMessage } from '../bots/conversation.ts';
import { pingStart } from '../delivery/pings.ts';
import { secretsStillMissing } from '../routines/left-out-secrets.ts';
import { isOff, requireRoutine, stateOf } from '../routines/routine-state.ts';
import { jobOf } from '../routines/workplace.ts';
import { formatLocal } from '../schedule/instants.ts';
import { variablesSetBy } from '../secrets/secrets.ts';
import type { RunEnding, StoredRoutine, StoredRun } from '../store/shapes.ts';
import type { Commit, Stored } from '../store/store.ts';
import { type Facts, isScheduled } from './admission.ts';
import { charge, type Payers, reachedLimit, tellOfLimit } from './budget.ts';
import type { RunEvent, Write } from './events.ts';
import { type Stepped, withdraw } from './moves.ts';
import { noteAttemptBegun, noteRunEnded, noteRunRequested } from './results.ts';
import { step } from './step.ts';

export interface RunRequest {
  routine: StoredRoutine;
  cause: StoredRun['cause'];
  /** The time that it is for. */
  at: number;
  /** How it ends at once, where its cause has settled that: a time that was missed, or that the owner chose to skip. */
  decided?: RunEnding | undefined;
  /** The days of the times that it stands for, if those are several. */
  days?: string[];
  /** For its record, should it be too late through a fault of the computer's. */
  whyLate?: string | undefined;
  /** Only this one of the routine's folders. */
  folder?: string | undefined;
}

export function requireRun({ runs }: Pick<Stored, 'runs'>, id: string): StoredRun {
  const run = runs.get(id);
  if (!run)
    throw new Refusal('not_found', `No run has the id “${id}”. routines.runs gives the ids.`, 'runId');
  return run;
}

/** Oldest first. There are at most two in each folder: one under way, and one queued behind it. */
export function openRunsOf({ runs }: Pick<Stored, 'runs'>, routineId: string): StoredRun[] {
  return runs.where('parent = ? AND open_phase NOT NULL ORDER BY id', routineId);
}

/** Oldest first. */
export function openRunIds({ runs }: Pick<Stored, 'runs'>): string[] {
  return runs.ids('open_phase NOT NULL').sort();
}

/** Oldest first. */
export function besideIn({ runs }: Pick<Stored, 'runs'>, { id, routineId, folder }: StoredRun): StoredRun[] {
  return runs.where(
    'parent = ? AND open_phase NOT NULL AND id != ? AND folder IS ? ORDER BY id',
    routineId,
    id,
    folder ?? null,
  );
}

function payersOf(
  routine: StoredRoutine,
  run: StoredRun,
  isFirstTurn: boolean,
  botId = routine.botId,
): Payers {
  // Run now is the owner's wish, whoever made the routine.
  return {
    botId,
    routineId: routine.id,
    isFirstTurn,
    isSelfScheduled: routine.createdBy === botId && isScheduled(run),
  };
}

function factsFor(commit: Commit, run: StoredRun): Facts {
  const routine = requireRoutine(commit, run.routineId);
  const bot = requireBot(commit, routine.botId, 'botId');
  const hasHadTurn = run.attempts.some(({ startedAt }) => startedAt);
  return {
    now: commit.now(),
    routine,
    zone: commit.zones.get(routine.timeZone),
    isOff: isOff(routine, stateOf(commit, routine)),
    bot,
    missingSecrets:
      run.attempts.length === 0
        ? secretsStillMissing(
            routine,
            bot.runtime,
            variablesSetBy(commit, [...bot.secrets, ...routine.secrets]),
          )
        : undefined,
    pausedUntil: commit.settings().pausedUntil,
    openChanges:
      run.phase.is === 'queued' && routine.workspace === 'worktree'
        ? commit.copies.count("state = 'open' AND parent = ? AND folder IS ?", routine.id, run.folder ?? null)
        : 0,
    others: besideIn(commit, run),
    reachedLimit: reachedLimit(commit, payersOf(routine, run, !hasHadTurn)),
    messageId: commit.newId('msg'),
  };
}

function perform(commit: Commit, run: StoredRun, write: Write): void {
  switch (write.do) {
    case 'post': {
      const routine = requireRoutine(commit, run.routineId);
      const { id: routineId, botId, prompt: text, timeoutSeconds, leaveRunning } = routine;
      const gateOutput = write.gateOutput ?? commit.messages.get(write.repeats)?.envelope?.gateOutput;
      const envelope = { ...envelopeFor(commit, routine, Date.parse(run.scheduledFor)), gateOutput };
      const draft = {
        botId,
        kind: 'routine',
        text,
        routineId,
        runId: run.id,
        envelope,
        folder: run.folder,
        job: jobOf(routine, requireBot(commit, botId).runtime, run),
        timeoutSeconds,
        leaveRunning,
      } as const;
      return void postMessage(commit, draft, write.messageId);
    }
    case 'withdraw': {
      const message = commit.messages.get(write.messageId);
      return void (message && endMessage(commit, message, { status: 'cancelled', detail: write.detail }));
    }
    case 'keep_gate_output':
      return keepText(
        commit,
        { id: run.id, holder: run.routineId, failed: !!run.attempts.at(-1)?.failure },
        write.text,
      );
    case 'charge': {
      const routine = requireRoutine(commit, run.routineId);
      // The routine may have been given to another bot during the turn.
      const botId = commit.messages.get(
        run.attempts.findLast(({ messageId }) => messageId)?.messageId,
      )?.botId;
      return charge(commit, payersOf(routine, run, write.isFirstTurn, botId), write);
    }
    case 'tell_of_limit':
      return tellOfLimit(commit, write.limit);
    case 'stop_turn':
      // The courier is outside the commit, so whoever cancels passes this on.
      return undefined;
  }
}

function save(commit: Commit, before: StoredRun, { run, writes }: Stepped, days?: string[]): void {
  commit.runs.put(run);
  for (const write of writes) perform(commit, run, write);
  const { phase } = run;
  if (phase.is === 'running' && before.phase.is !== 'running') noteAttemptBegun(commit, run);
  const routine = commit.routines.get(run.routineId);
  if (routine && (phase.is === 'gate' || phase.is === 'running'))
    pingStart(commit, routine, run.lot?.first ?? run.id);
  if (phase.is !== 'ended' || before.phase.is === 'ended') return;
  noteRunEnded(commit, { ...run, phase }, days);
  const queued = besideIn(commit, run).find(({ id }) => id > run.id);
  if (queued) advanceRun(commit, queued.id, { type: 'turn_came' });
}

function foldersFor({ bots }: Pick<Stored, 'bots'>, { routine, folder }: RunRequest): (string | undefined)[] {
  if (folder !== undefined) return [folder];
  return routine.folders.length > 0 && bots.get(routine.botId)?.runtime.kind !== 'reminder'
    ? routine.folders
    : [undefined];
}

/** The clock, a catch-up, Run now and a deferred action all come this way. Gives the ids: one for each folder. */
export function requestRun(commit: Commit, request: RunRequest): string[] {
  const { routine, cause, at, decided, days, whyLate } = request;
  const places = foldersFor(commit, request).map((folder) => ({ id: commit.newId('run'), folder }));
  const ids = places.map(({ id }) => id);
  const lot = ids.length > 1 ? { first: ids[0] ?? '', last: ids.at(-1) ?? '' } : undefined;
  const scheduledFor = formatLocal(at, commit.zones.get(routine.timeZone));
  const runs = places.map((place): StoredRun => ({
    ...place,
    routineId: routine.id,
    scheduledFor,
    cause,
    lot,
    phase: { is: 'queued' },
    attempts: [],
  }));
  // Or one that ends at once would seem to be the last of its lot.
  if (lot) for (const run of runs) commit.runs.put(run);
  for (const run of runs) {
    const stepped = step(run, { type: 'turn_came', decided, whyLate }, factsFor(commit, run));
    if (stepped.run.phase.is !== 'ended') noteRunRequested(commit, run);
    save(commit, run, stepped, days);
  }
  return ids;
}

/** An event for a run that has ended, or that was lost with a damaged file, is dropped. */
export function advanceRun(commit: Commit, id: string | undefined, event: RunEvent): Write[] {
  const run = commit.runs.get(id);
  if (!run || run.phase.is === 'ended') return [];
  const stepped = step(run, event, factsFor(commit, run));
  if (stepped.run !== run) save(commit, run, stepped);
  return stepped.writes;
}

/** Newest first, so that a queued run that is to go as well is not first let in. */
export function advanceRunsOf(commit: Commit, routineId: string, event: RunEvent): void {
  for (const { id } of openRunsOf(commit, routineId).reverse()) advanceRun(commit, id, event);
}

/** For a run that cannot take a step, because its routine, its bot or its message was lost with a damaged file. */
export function abandonRun(commit: Commit, run: StoredRun, ending: RunEnding): void {
  save(commit, run, withdraw(run, ending, commit.now()));
}
