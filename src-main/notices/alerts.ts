import type { Firing } from '../../src-shared/deferred.ts';
import { hasEnded } from '../../src-shared/ended.ts';
import type { EndedRun } from '../../src-shared/run.ts';
import { excerpt } from '../../src-shared/shortened.ts';
import { latenessOf } from '../runtimes/envelope.ts';
import { reportOf } from '../runtimes/reply.ts';
import { durationInWords, MINUTE } from '../host/durations.ts';
import { counted } from '../text/counted.ts';
import type { Context } from '../context.ts';
import { noteResult } from '../results/unread.ts';
import { openRunsOf, withdrawUnbegun } from '../routines/runs.ts';
import type { StoredMessage, StoredRoutine } from '../store/state.ts';
import { byId, type Change } from '../store/table.ts';
import { type Assessment, assess, overdueAt } from './health.ts';
import { type Alert, notify, tellOwner } from '../delivery/notices.ts';

const EXCERPT_CHARS = 300;
/** More than this in one commit, as after a crash, would bury the screen. */
const MOST_AT_ONCE = 5;

function justEnded<Row extends { id: string }>(changes: Change<Row>[]): Extract<Row, { endedAt: string }>[] {
  return changes
    .flatMap(({ before, after }) =>
      after && hasEnded(after) && !(before && hasEnded(before)) ? [after] : [],
    )
    .sort(byId);
}

function resultOf(message: StoredMessage | undefined): string {
  const late = message && latenessOf(message);
  const said = message && !message.quiet ? excerpt(reportOf(message), EXCERPT_CHARS) : '';
  return [late && `${late} late.`, said || 'It finished.'].filter(Boolean).join(' ');
}

function alertFor(
  context: Context,
  routine: StoredRoutine,
  run: EndedRun,
  news: NonNullable<Assessment['news']>,
): Alert {
  const { name, id: routineId } = routine;
  const place = { view: 'routine', routineId, runId: run.id } as const;
  if (news === 'failed')
    return {
      event: news,
      summary: `“${name}” failed`,
      body: excerpt(run.detail ?? '', EXCERPT_CHARS),
      place,
    };
  const message = context.live.messages.get(run.messageId ?? '');
  if (news === 'result') return { event: news, summary: name, body: resultOf(message), place };
  const { failures } = routine.health;
  const past = failures > 0 ? `It had failed ${counted(failures, 'time')}.` : 'It was overdue.';
  return {
    event: news,
    summary: `“${name}” works again`,
    body: routine.notify === 'results' ? `${past} ${resultOf(message)}` : past,
    place,
  };
}

function assessRun(context: Context, run: EndedRun): Alert[] {
  const { live } = context;
  const routine = live.routines.get(run.routineId);
  if (!routine) return [];
  const { health, news, turnOff } = assess(routine.health, run, routine);
  if (health !== routine.health) live.routines.put({ ...routine, health });
  if (turnOff && routine.enabled) {
    live.routines.put({ ...routine, health, enabled: false, turnedOffBy: 'itself', next: null });
    withdrawUnbegun(context, routine.id, {
      status: 'cancelled',
      detail: 'The routine turned itself off before this began.',
    });
    tellOwner(context, {
      summary: `“${routine.name}” turned itself off`,
      body: `It failed ${counted(health.failures, 'time')} in a row. ${excerpt(run.detail ?? '', EXCERPT_CHARS)} Turn it on again once that is fixed.`,
      place: { view: 'routine', routineId: routine.id, runId: run.id },
    });
    return [];
  }
  // A reminder's result is a notification already.
  const isEcho = news === 'result' && live.bots.get(routine.botId)?.runtime.kind === 'reminder';
  return news && !isEcho ? [alertFor(context, routine, run, news)] : [];
}

function assessFiring(context: Context, firing: Firing): Alert[] {
  const { live, ledgers } = context;
  if (firing.status === 'failed') {
    const [previous] = ledgers.firings.page({ parent: firing.eventId, before: firing.id, limit: 1 });
    const body = excerpt(`${firing.words}: ${firing.detail}`, EXCERPT_CHARS);
    return previous?.status === 'failed'
      ? []
      : [{ event: 'failed', summary: 'A scheduled action failed', body, place: { view: 'deferred' } }];
  }
  const message = firing.status === 'done' ? live.messages.get(firing.messageId ?? '') : undefined;
  const bot = message && !message.quiet ? live.bots.get(message.botId) : undefined;
  if (bot?.runtime.kind !== 'agent') return [];
  return [
    { event: 'result', summary: bot.name, body: resultOf(message), place: { view: 'bot', botId: bot.id } },
  ];
}

/** Near the end of a commit: draws the consequences of all that ended in it. */
export function raiseAlerts(context: Context): void {
  const { live, journal } = context;
  const ended = justEnded(live.runs.changes());
  for (const run of ended) noteResult(context, run);
  const alerts = [
    ...ended.flatMap((run) => assessRun(context, run)),
    ...justEnded(live.firings.changes()).flatMap((firing) => assessFiring(context, firing)),
  ];
  if (alerts.length > MOST_AT_ONCE) {
    const failed = alerts.filter(({ event }) => event === 'failed').length;
    const body = excerpt(alerts.map(({ summary }) => summary).join(', '), EXCERPT_CHARS);
    const summary =
      failed > 0 ? `${counted(failed, 'run')} failed` : `${counted(alerts.length, 'run')} finished`;
    alerts.splice(0, Infinity, {
      event: failed > 0 ? 'failed' : 'result',
      summary,
      body,
      place: { view: 'home' },
    });
  }
  for (const alert of alerts) journal.afterCommit(() => notify(context, alert));
}

/** Catches what no failure can report: a routine that is skipped, missed or stuck time after time. */
export function warnOfOverdue(context: Context): void {
  const { live, clock } = context;
  for (const routine of live.routines.all()) {
    const { warnAfterMinutes, health, next } = routine;
    if (warnAfterMinutes === null || next === null || health.overdue) continue;
    if (clock.now() < overdueAt(health, routine.anchor, warnAfterMinutes)) continue;
    // Just after a long sleep, the catch-up gets its chance first.
    if (openRunsOf(context, routine.id).some(({ trigger }) => trigger === 'catch_up')) continue;
    live.routines.put({ ...routine, health: { ...health, overdue: true } });
    tellOwner(context, {
      summary: `“${routine.name}” is overdue`,
      body: `It has had no success for more than ${durationInWords(warnAfterMinutes * MINUTE)}.`,
      place: { view: 'routine', routineId: routine.id },
    });
  }
}
