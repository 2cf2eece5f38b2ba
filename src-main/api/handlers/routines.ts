import type { Routine, RoutineFields } from '../../../src-shared/routine.ts';
import type { Run } from '../../../src-shared/run.ts';
import { requireBot } from '../../bots/bots.ts';
import { requireMessage } from '../../bots/conversation.ts';
import type { Courier } from '../../bots/courier.ts';
import type { BotTokens } from '../../bots/permissions/bot-tokens.ts';
import type { Permissions } from '../../bots/permissions/permissions.ts';
import { presentRoutine, presentRun } from '../../queries/present.ts';
import { statsOf } from '../../queries/results.ts';
import { previewRoutine } from '../../routines/preview.ts';
import { requireRoutine } from '../../routines/routine-state.ts';
import { createRoutine } from '../../routines/routines.ts';
import { archiveRoutine, cancelRun, restoreRoutine, runNow, updateRoutine } from '../../runs/operations.ts';
import { replyToRun } from '../../runs/review.ts';
import { requireRun } from '../../runs/runs.ts';
import { parseInstant } from '../../schedule/instants.ts';
import { describeSchedule } from '../../schedule/words.ts';
import type { Commit } from '../../store/store.ts';
import { isOwn, spendAllowance } from '../bot-scope.ts';
import { type Applied, type Handlers, pageOf, presentPage, stopTurn } from './handler.ts';

function replyWithRoutine(id: string): Applied<{ routine: Routine }> {
  return { reply: (stored) => ({ routine: presentRoutine(stored, requireRoutine(stored, id)) }) };
}

function replyWithRun(id: string): Applied<{ run: Run }> {
  return { reply: (stored) => ({ run: presentRun(stored, requireRun(stored, id)) }) };
}

export function routineHandlers({
  courier,
  botTokens,
  permissions,
}: {
  courier: Courier;
  botTokens: BotTokens;
  permissions: Pick<Permissions, 'followRoutine'>;
}): Handlers<'routines'> {
  function update(
    commit: Commit,
    id: string,
    changes: Partial<RoutineFields>,
    botId: string | undefined,
  ): Applied<{ routine: Routine }> {
    const routine = updateRoutine(commit, id, changes, botId ? 'bot' : 'owner');
    if (changes.allow) permissions.followRoutine(commit, routine);
    const onlyTurnsOff = changes.enabled === false && Object.keys(changes).length === 1;
    if (botId && !onlyTurnsOff) spendAllowance(commit, botTokens, botId, id);
    return replyWithRoutine(id);
  }

  return {
    *'routines.list'(stored, { botId, archived = false }, caller) {
      if (botId !== undefined) requireBot(stored, botId, 'botId');
      const routines: Routine[] = [];
      for (const routine of stored.routines.each(stored.routines.all().map(({ id }) => id))) {
        if (routine.archived !== archived || (botId !== undefined && routine.botId !== botId)) continue;
        if (!caller.botId || isOwn(caller.botId, routine)) routines.push(presentRoutine(stored, routine));
        yield;
      }
      return { routines };
    },
    'routines.get': (stored, { id }) => replyWithRoutine(id).reply(stored),
    'routines.create': (commit, draft, { botId }) => {
      const { id } = createRoutine(commit, draft, botId);
      if (botId) spendAllowance(commit, botTokens, botId, id);
      return replyWithRoutine(id);
    },
    'routines.update': (commit, { id, ...changes }, { botId }) => update(commit, id, changes, botId),
    'routines.setEnabled': (commit, { id, enabled }, { botId }) => update(commit, id, { enabled }, botId),
    'routines.archive': (commit, { id }) => {
      archiveRoutine(commit, id);
      return replyWithRoutine(id);
    },
    'routines.restore': (commit, { id }) => {
      restoreRoutine(commit, id);
      return replyWithRoutine(id);
    },

    'routines.runNow': (commit, { id, folder }, { deferred }) => {
      const ids = runNow(commit, id, deferred, folder);
      return {
        reply: (stored) => ({
          ...replyWithRun(ids[0] ?? '').reply(stored),
          runs: ids.map((each) => replyWithRun(each).reply(stored).run),
        }),
      };
    },
    'routines.reply': (commit, { runId, text }) => {
      const { id } = replyToRun(commit, runId, text);
      return { reply: (stored) => ({ message: courier.present(requireMessage(stored, id)) }) };
    },
    *'routines.runs'(stored, { id, ...page }) {
      const query = pageOf(stored, id && requireRoutine(stored, id).id, page);
      return { runs: yield* presentPage(stored.runs, query, (run) => presentRun(stored, run)) };
    },
    'routines.stats': (stored, { id }) => statsOf(stored, requireRoutine(stored, id).id),
    'routines.getRun': (stored, { runId }) => replyWithRun(runId).reply(stored),
    'routines.cancelRun': (commit, { runId }) => {
      const running = cancelRun(commit, runId);
      return {
        ...replyWithRun(runId),
        effect: running === undefined ? undefined : () => stopTurn(courier, running),
      };
    },

    'routines.preview': ({ zones, now }, params) => {
      const zone = zones.get(params.timeZone);
      return previewRoutine(
        params,
        zone,
        params.after === undefined ? now() : parseInstant(params.after, zone, 'after'),
      );
    },
    'routines.parse': async ({ zones, now }, { text, timeZone }) => {
      const { parsePhrase } = await import('../../schedule/phrases/parse-phrase.ts');
      const given = timeZone === undefined ? undefined : zones.get(timeZone);
      const { schedule, zone } = parsePhrase(text, { zones, zone: given, now: now() });
      return { schedule, timeZone: zone.name, words: describeSchedule(schedule) };
    },
  };
}
