import { hasEnded } from '../../../src-shared/ended.ts';
import { Refusal } from '../../../src-shared/errors.ts';
import type { Routine } from '../../../src-shared/routine.ts';
import type { Run } from '../../../src-shared/run.ts';
import { requireBot } from '../../bots/bots.ts';
import { capped, isOwn } from '../bot-scope.ts';
import { presentRoutine } from '../../routines/present.ts';
import { previewRoutine } from '../../routines/preview.ts';
import {
  archiveRoutine,
  createRoutine,
  requireRoutine,
  restoreRoutine,
  updateRoutine,
} from '../../routines/routines.ts';
import { requireRun, withdrawRun } from '../../routines/runs.ts';
import { runNow } from '../../triggers/due-routines.ts';
import { statsOf } from '../../routines/stats.ts';
import { parseInstant } from '../../schedule/instants.ts';
import { describeSchedule } from '../../schedule/words.ts';
import { byId } from '../../store/table.ts';
import { type Applied, type Desk, type Handlers, pageOf, stopTurn } from './handler.ts';

function replyWithRoutine(desk: Desk, id: string): Applied<{ routine: Routine }> {
  return { reply: () => ({ routine: presentRoutine(desk, requireRoutine(desk, id)) }) };
}

function replyWithRun(desk: Desk, id: string): Applied<{ run: Run }> {
  return { reply: () => ({ run: requireRun(desk, id) }) };
}

export const routineHandlers: Handlers<'routines'> = {
  'routines.list': (desk, { botId, archived = false }, caller) => {
    const { routines } = desk.live;
    const all =
      botId === undefined ? routines.all().toSorted(byId) : routines.of(requireBot(desk, botId, 'botId').id);
    return {
      routines: all
        .filter((routine) => routine.archived === archived && (!caller.botId || isOwn(caller.botId, routine)))
        .map((routine) => presentRoutine(desk, routine)),
    };
  },
  'routines.get': (desk, { id }) => replyWithRoutine(desk, id).reply(),
  'routines.create': (desk, draft, { botId }) => {
    desk.keeper.requireRoom();
    return replyWithRoutine(desk, capped(desk, botId, createRoutine(desk, draft, botId)).id);
  },
  'routines.update': (desk, { id, ...changes }, { botId }) => {
    if ((changes.prompt?.length ?? 0) > requireRoutine(desk, id).prompt.length) desk.keeper.requireRoom();
    return replyWithRoutine(
      desk,
      capped(desk, botId, updateRoutine(desk, id, changes, botId ? 'bot' : 'owner')).id,
    );
  },
  'routines.setEnabled': (desk, { id, enabled }, { botId }) =>
    replyWithRoutine(
      desk,
      capped(desk, enabled ? botId : undefined, updateRoutine(desk, id, { enabled }, botId ? 'bot' : 'owner'))
        .id,
    ),
  'routines.archive': (desk, { id }) => replyWithRoutine(desk, archiveRoutine(desk, id).id),
  'routines.restore': (desk, { id }) => {
    restoreRoutine(desk, id);
    return replyWithRoutine(desk, id);
  },

  'routines.runNow': (desk, { id }) => replyWithRun(desk, runNow(desk, id).id),
  'routines.runs': (desk, { id, ...page }) => ({
    runs: desk.ledgers.runs.page(pageOf(desk, id && requireRoutine(desk, id).id, page)),
  }),
  'routines.stats': (desk, { id }) => statsOf(desk, requireRoutine(desk, id).id),
  'routines.getRun': (desk, { runId }) => replyWithRun(desk, runId).reply(),
  'routines.cancelRun': (desk, { runId }) => {
    const run = requireRun(desk, runId);
    if (hasEnded(run))
      throw new Refusal(
        'conflict',
        `This run has already ended as ${run.status}, so there is nothing to cancel.`,
      );
    const { status, messageId } = run;
    if (status === 'running' && messageId)
      return { ...replyWithRun(desk, runId), effect: () => stopTurn(desk, messageId) };
    withdrawRun(desk, run, { status: 'cancelled', detail: 'Cancelled before it began.' });
    return replyWithRun(desk, runId);
  },

  'routines.preview': ({ zones, clock }, params) => {
    const zone = zones.get(params.timeZone);
    return previewRoutine(
      params,
      zone,
      params.after === undefined ? clock.now() : parseInstant(params.after, zone, 'after'),
    );
  },
  'routines.parse': async ({ zones, clock }, { text, timeZone }) => {
    const { parsePhrase } = await import('../../schedule/phrases/parse-phrase.ts');
    const given = timeZone === undefined ? undefined : zones.get(timeZone);
    const { schedule, zone } = parsePhrase(text, { zones, zone: given, now: clock.now() });
    return { schedule, timeZone: zone.name, words: describeSchedule(schedule) };
  },
};
