import type { Message } from '../../src-shared/message.ts';
import type { Place } from '../../src-shared/notice.ts';
import type { Usage } from '../../src-shared/usage.ts';
import type { Context } from '../context.ts';
import { tellOwner } from '../delivery/notices.ts';
import { formatLocal } from '../schedule/instants.ts';
import { type Budgeted, overCost, overRuns, type Tally, tallyOn } from './budget.ts';

/** Whose budgets an unattended turn comes out of. */
export interface Payers {
  botId: string;
  routineId?: string | undefined;
  /** The bot booked this turn itself. */
  selfScheduled?: boolean;
}

interface Account {
  holder: Budgeted;
  day: string;
  place: Place;
  save(tally: Tally): void;
}

function accountsOf({ live, zones, clock }: Context, payers: Payers): Account[] {
  const { botId, routineId, selfScheduled } = payers;
  const accounts: Account[] = [];
  const routine = live.routines.get(routineId ?? '');
  const bot = live.bots.get(botId);
  if (routine) {
    accounts.push({
      holder: routine,
      day: formatLocal(clock.now(), zones.get(routine.timeZone)).slice(0, 10),
      place: { view: 'routine', routineId: routine.id },
      save: (tally) => live.routines.put({ ...routine, tally }),
    });
  }
  if (bot) {
    const day = formatLocal(clock.now(), zones.computer()).slice(0, 10);
    const place = { view: 'bot', botId } as const;
    accounts.push({ holder: bot, day, place, save: (tally) => live.bots.put({ ...bot, tally }) });
    if (selfScheduled) {
      const { name, maxSelfScheduledPerDay: maxRunsPerDay, selfScheduledTally: tally } = bot;
      accounts.push({
        holder: { name, maxRunsPerDay, maxCostPerDay: null, tally, selfScheduled },
        day,
        place,
        // Read anew, since the account before this one is in the same record.
        save: (selfScheduledTally) => live.bots.put({ ...(live.bots.get(botId) ?? bot), selfScheduledTally }),
      });
    }
  }
  return accounts;
}

function charge(context: Context, payers: Payers, runs: number, cost: number): void {
  for (const { holder, day, save } of accountsOf(context, payers)) {
    const tally = tallyOn(holder, day);
    save({ ...tally, runs: tally.runs + runs, cost: tally.cost + cost });
  }
}

/** Why a turn cannot be afforded today, if it cannot. The owner hears of it once a day for each budget. */
export function overBudget(context: Context, payers: Payers, only?: 'cost'): string | undefined {
  for (const { holder, day, place, save } of accountsOf(context, payers)) {
    const why = overCost(holder, day) ?? (only ? undefined : overRuns(holder, day));
    if (why === undefined) continue;
    const tally = tallyOn(holder, day);
    if (!tally.told) {
      save({ ...tally, told: true });
      tellOwner(context, {
        summary: `“${holder.name}” is over its budget`,
        body: holder.selfScheduled
          ? `${why} That work is skipped for the rest of ${day}. You can change the limit in the bot’s settings.`
          : `${why} Its runs are skipped for the rest of ${day}.`,
        place,
      });
    }
    return why;
  }
  return undefined;
}

export function chargeRun(context: Context, payers: Payers): void {
  charge(context, payers, 1, 0);
}

/** How many turns in a row must give no cost, by whether the agent has given one before. */
const TURNS_WITHOUT_COST = { never: 2, before: 5 };
const COST_SEARCH = 20;

/** A single turn proves nothing, nor does one that failed or did not use the model. */
function provesNoCost(newestFirst: Pick<Message, 'status' | 'usage'>[], hasReported = false): boolean {
  const needed = TURNS_WITHOUT_COST[hasReported ? 'before' : 'never'];
  const telling = newestFirst
    .filter(
      ({ status, usage }) => usage?.cost !== undefined || (status === 'done' && usage?.outputTokens !== 0),
    )
    .slice(0, needed);
  return telling.length === needed && telling.every(({ usage }) => usage?.cost === undefined);
}

/** After an agent's turn. */
export function chargeCost(
  context: Context,
  turn: Payers & { id: string; unattended: boolean; done: boolean },
  usage: Usage | undefined,
): void {
  const { live, ledgers } = context;
  const cost = usage?.cost;
  if (turn.unattended && cost) charge(context, turn, 0, cost);

  const bot = live.bots.get(turn.botId);
  const reportsCost = cost !== undefined;
  if (!bot || bot.reportsCost === reportsCost || !(turn.done || reportsCost)) return;
  if (!reportsCost) {
    const earlier = ledgers.messages.page({ parent: bot.id, before: turn.id, limit: COST_SEARCH });
    if (!provesNoCost([{ status: 'done', usage }, ...earlier], bot.reportsCost)) return;
  }
  live.bots.put({ ...bot, reportsCost });
  if (
    !reportsCost &&
    [bot, ...live.routines.of(bot.id)].some(({ maxCostPerDay }) => maxCostPerDay !== null)
  ) {
    tellOwner(context, {
      summary: `${bot.name} does not report what it costs`,
      body: 'A daily cost cap cannot stop it. Limit its runs a day instead.',
      place: { view: 'bot', botId: bot.id },
    });
  }
}

export function addUsage(a: Usage | undefined, b: Usage | undefined): Usage | undefined {
  if (!a || !b) return a ?? b;
  const sum = (x?: number, y?: number): number | undefined => (x === undefined ? y : x + (y ?? 0));
  return {
    inputTokens: sum(a.inputTokens, b.inputTokens),
    outputTokens: sum(a.outputTokens, b.outputTokens),
    cost: sum(a.cost, b.cost),
    currency: b.currency ?? a.currency,
  };
}
