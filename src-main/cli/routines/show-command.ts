import type { Command } from 'commander';
import type { Bot } from '../../../src-shared/bot.ts';
import type { Channel } from '../../../src-shared/channel.ts';
import type { Routine, RoutineStats } from '../../../src-shared/routine.ts';
import { botsById, findRoutine } from '../../api/look-up.ts';
import { MINUTE } from '../../host/durations.ts';
import { counted } from '../../host/text.ts';
import { budgetInWords, usageInWords } from '../budget.ts';
import { deliveriesTable } from '../channels/delivery-wording.ts';
import { askAndPrint, examples } from '../command.ts';
import { asText } from '../terminal/print.ts';
import { facts } from '../terminal/table.ts';
import { fromNow, span } from '../terminal/times.ts';
import { nextRun, outcomeInFull } from './wording.ts';

export function addShowCommand(program: Command): void {
  program
    .command('show')
    .description('show one routine, and what it did in the last 30 days')
    .argument('<routine>', 'its name or id')
    .addHelpText('after', examples('routines show backup'))
    .action((typed: string, _options, command: Command) =>
      askAndPrint(command, async (client) => {
        const [routine, bots, { channels }] = await Promise.all([
          findRoutine(client, typed),
          botsById(client),
          client.call('channels.list', {}),
        ]);
        const stats = await client.call('routines.stats', { id: routine.id });
        return { result: { routine, stats }, words: () => details(routine, stats, bots, channels) };
      }),
    );
}

function spend({ usage }: RoutineStats, bot: Bot | undefined): string {
  if (bot?.runtime.kind !== 'agent') return usageInWords(usage);
  const caveat = bot.reportsCost === false ? ' (this agent reports no cost)' : '';
  return `${usageInWords(usage) || 'nothing reported'}${caveat}`;
}

function channelFacts({ deliver }: Routine, channels: Channel[]): [string, string][] {
  const own = deliver.map(
    ({ channelId, on }) =>
      `${channels.find(({ id }) => id === channelId)?.name ?? channelId}: ${on.join(', ')}`,
  );
  const ofAll = channels
    .filter(({ events }) => events.length > 0)
    .map(({ name, events }) => `${name}: ${events.join(', ')} (of all routines, as Notify allows)`);
  return [...own, ...ofAll].map((words, index) => [index === 0 ? 'Sends to' : '', words]);
}

async function details(
  routine: Routine,
  stats: RoutineStats,
  bots: Map<string, Bot>,
  channels: Channel[],
): Promise<string> {
  const { lastRun, lastSuccessAt, createdBy, standing, retries, turnOffAfterFailures } = routine;
  const bot = bots.get(routine.botId);
  const ago = (instant: string): string => fromNow(instant, Date.now());
  const minutes = (count: number | null): string | null => (count === null ? null : span(count * MINUTE));
  const seconds = (count: number): string => span(count * 1000);
  const rows = await facts([
    ['Name', routine.name],
    ['Id', routine.id],
    ['Standing', standing.needsYou ? { text: standing.words, tone: 'red' } : standing.words],
    ['Since', standing.since && ago(standing.since)],
    ['Cause', standing.detail],
    ['If still wanted', standing.is === 'did_not_run' && `routines run ${routine.id}`],
    ['Bot', bot?.name],
    ['Made by', createdBy && bots.get(createdBy)?.name],
    ['Schedule', routine.words],
    ['Time zone', routine.timeZone],
    ['First day', routine.startDate],
    ['Last day', routine.endDate],
    ['Dates to skip', routine.skipDates.join(', ')],
    ['Next run', nextRun(routine)],
    ['Last run', lastRun ? `${ago(lastRun.scheduledFor)}, ${outcomeInFull(lastRun)}` : 'none yet'],
    ['Last success', lastSuccessAt && ago(lastSuccessAt)],
    ['Last 30 days', `${stats.done} done, ${stats.failed} failed, ${stats.skipped} skipped`],
    ['30-day spend', spend(stats, bot)],
    ['Overlap', routine.overlap],
    ['Missed', routine.missed],
    ['Max late', minutes(routine.maxLateMinutes)],
    ['Gate', routine.gate],
    ['Gate timeout', routine.gate && seconds(routine.gateTimeoutSeconds)],
    ['Budget', budgetInWords(routine, bot?.reportsCost)],
    ['Secrets', routine.secrets.join(', ')],
    ["Bot's secrets", bot?.secrets.join(', ')],
    ['Timeout', seconds(routine.timeoutSeconds)],
    ['Leave running', routine.leaveRunning && 'yes'],
    ['Retries', retries > 0 && `${retries}, the first after ${seconds(routine.retryDelaySeconds)}`],
    ['Notify', routine.notify],
    ...channelFacts(routine, channels),
    // Whoever has the rest of the address can silence the alarm.
    ['Pings', routine.pingUrl && URL.parse(routine.pingUrl)?.host],
    ['Turn off after', turnOffAfterFailures !== null && counted(turnOffAfterFailures, 'failure')],
    ['Warn after', minutes(routine.warnAfterMinutes)],
  ]);
  const sent = lastRun?.deliveries.length
    ? [`Of the last run:\n${await deliveriesTable(lastRun.deliveries)}`]
    : [];
  return [rows, ...sent, asText(routine.prompt).trimEnd()].join('\n\n');
}
