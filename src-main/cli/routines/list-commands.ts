import type { Command } from 'commander';
import type { Routine } from '../../../src-shared/routine.ts';
import type { Client } from '../../api/socket/client.ts';
import { examples } from '../help.ts';
import { botNames, findBot, findRoutine } from '../../api/names.ts';
import { type Answer, ask } from '../session.ts';
import { asText } from '../terminal/safe-text.ts';
import { type Cell, table } from '../terminal/table.ts';
import { fromNow, span, zonedTime } from '../terminal/times.ts';
import { nextRun, outcome, outcomeInFull, whyNoNextRun } from './wording.ts';

interface ListOptions {
  bot?: string;
  archived?: boolean;
  ids?: boolean;
}

export function addListCommands(program: Command): void {
  program
    .command('list')
    .alias('ls')
    .description('list routines, the next to run first')
    .option('-b, --bot <bot>', "only this bot's")
    .option('--archived', 'list the archive instead')
    .option('--ids', 'show their ids too')
    .addHelpText(
      'after',
      examples('routines list --bot Shell', "routines list --json | jq '.routines[].name'"),
    )
    .action((options: ListOptions, command: Command) => ask(command, (client) => list(client, options)));

  program
    .command('show')
    .description('show everything about one routine')
    .argument('<routine>', 'its name or id')
    .addHelpText('after', examples('routines show backup'))
    .action((typed: string, _options, command: Command) =>
      ask(command, async (client) => {
        const [routine, bots] = await Promise.all([findRoutine(client, typed), botNames(client)]);
        return { result: { routine }, words: () => details(routine, bots) };
      }),
    );
}

async function list(client: Client, { bot, archived, ids }: ListOptions): Promise<Answer> {
  const botId = bot === undefined ? undefined : (await findBot(client, bot)).id;
  const [result, bots, status] = await Promise.all([
    client.call('routines.list', { botId, archived }),
    botNames(client),
    client.call('app.status', {}),
  ]);
  const row = (routine: Routine): Cell[] => {
    const run = routine.openRun ?? routine.lastRun;
    return [
      routine.name,
      bots.get(routine.botId) ?? routine.botId,
      routine.words,
      routine.nextRunAtLocal
        ? zonedTime(routine.nextRunAtLocal, routine.timeZone, status.timeZone)
        : { text: whyNoNextRun(routine), tone: 'dim' },
      run ? outcome(run) : '-',
      ...(ids ? [routine.id] : []),
    ];
  };
  const headings = ['NAME', 'BOT', 'SCHEDULE', 'NEXT RUN', 'LAST RUN', ...(ids ? ['ID'] : [])];
  const none = archived ? 'The archive is empty.' : 'No routines. See how to make one: routines add --help';
  const words = (): Promise<string> | string =>
    result.routines.length === 0
      ? none
      : table(headings, result.routines.toSorted(soonestFirst).map(row), { elastic: [0, 1, 2] });
  return { result, words };
}

function soonestFirst(a: Routine, b: Routine): number {
  const due = ({ nextRunAt }: Routine): number =>
    nextRunAt ? Date.parse(nextRunAt) : Number.MAX_SAFE_INTEGER;
  return due(a) - due(b);
}

async function details(routine: Routine, bots: Map<string, string>): Promise<string> {
  const last = routine.lastRun;
  const rows = [
    ['Name', routine.name],
    ['Id', routine.id],
    ['Bot', bots.get(routine.botId) ?? routine.botId],
    ...(routine.createdBy ? [['Made by', bots.get(routine.createdBy) ?? routine.createdBy]] : []),
    ['Schedule', routine.words],
    ['Time zone', routine.timeZone],
    ['Next run', nextRun(routine)],
    ['Last run', last ? `${fromNow(last.scheduledFor, Date.now())}, ${outcomeInFull(last)}` : 'none yet'],
    ['Overlap', routine.overlap],
    ['Missed', routine.missed],
    ['Timeout', span(routine.timeoutSeconds * 1000)],
    ['Leave running', routine.leaveRunning ? 'yes' : 'no'],
  ];
  return `${await table([], rows)}\n\n${asText(routine.prompt).trimEnd()}`;
}
