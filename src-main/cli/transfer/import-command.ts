import { realpathSync, statSync } from 'node:fs';
import type { Command } from 'commander';
import { Refusal } from '../../../src-shared/errors.ts';
import { LIMITS } from '../../../src-shared/limits.ts';
import type { ImportPlan } from '../../../src-shared/transfer.ts';
import { findBot } from '../../api/names.ts';
import type { Client } from '../../api/socket/client.ts';
import { examples } from '../help.ts';
import { ask } from '../session.ts';
import { counted } from '../../text/counted.ts';
import { asBlock, asLine } from '../terminal/safe-text.ts';
import { readText } from '../text-input.ts';

/** Text goes as JSON in one line of the socket, and its quotes and line ends double there. */
const PIPED_BYTES = LIMITS.lineBytes / 2;

interface ImportOptions {
  crontab?: boolean;
  dryRun?: boolean;
  bot?: string;
  tz?: string;
}

export function addImportCommand(program: Command): void {
  program
    .command('import')
    .summary('bring in a crontab or an export')
    .description(
      'Imports a crontab, or what `routines export` wrote. New routines start off, so nothing runs twice.',
    )
    .argument('[file]', 'the file, or - for standard input')
    .option('--crontab', 'read what `crontab -l` prints instead of a file')
    .option('-n, --dry-run', 'say what would happen, and change nothing')
    .option('-b, --bot <bot>', 'the shell bot for the lines of a crontab')
    .option('--tz <zone>', "the zone of a crontab's lines, until it sets CRON_TZ")
    .addHelpText('after', examples('routines import --crontab --dry-run', 'routines import routines.json'))
    .action(
      (
        file: string | undefined,
        { crontab = false, dryRun = false, bot, tz }: ImportOptions,
        command: Command,
      ) => {
        if (crontab === (file !== undefined))
          throw new Refusal('invalid_params', 'Give either a file or --crontab.');
        return ask(command, async (client) => {
          const botId = bot === undefined ? undefined : (await findBot(client, bot)).id;
          const params = { ...(await sourceOf(client, file)), botId, timeZone: tz };
          const result = await client.call(dryRun ? 'transfer.preview' : 'transfer.import', params);
          return { result, words: () => planInWords(result, dryRun) };
        });
      },
    );
}

/** A pipe, as from `<(crontab -l)`, can be read only by this process. */
async function sourceOf(
  client: Client,
  file: string | undefined,
): Promise<{ text: string } | { path: string }> {
  if (file === undefined) return client.call('transfer.crontab', {});
  const path = file === '-' ? undefined : plainFile(file);
  if (path) return { path };
  return { text: await readText(file, PIPED_BYTES, 'Save it as a file, and give that.') };
}

/** Undefined too for one that cannot be reached, since trying to read it will name the cause. */
function plainFile(file: string): string | undefined {
  try {
    return statSync(file).isFile() ? realpathSync.native(file) : undefined;
  } catch {
    return undefined;
  }
}

function itemInWords({
  kind,
  status,
  name,
  line,
  words,
  timeZone,
  prompt,
  note,
}: ImportPlan['items'][number]): string {
  const heading = `${line ? `Line ${line}: ` : ''}${status === 'new' ? 'New' : 'Already here:'} ${kind} "${name}"`;
  const when = words && `${words}${timeZone ? `, ${timeZone} time` : ''}`;
  return [
    asLine(heading),
    asBlock(when ?? '', '  '),
    asBlock(prompt ?? '', '  > '),
    asBlock(note ?? '', '  Note: '),
  ]
    .filter(Boolean)
    .join('\n');
}

function planInWords({ format, items, problems, notes }: ImportPlan, dryRun: boolean): string {
  const added = items.filter(({ status }) => status === 'new');
  const bots = added.filter(({ kind }) => kind === 'bot').length;
  const routines = added.length - bots;
  const kept = items.length - added.length;
  const advice = format === 'crontab' ? 'Take each out of your crontab, then turn it on' : 'Turn each on';
  const summary = [
    `${dryRun ? 'Would import' : 'Imported'} ${counted(routines, 'routine')}${bots > 0 ? ` and ${counted(bots, 'bot')}` : ''}.`,
    kept > 0 && `Already here: ${kept}.`,
    problems.length > 0 && `${counted(problems.length, 'line')} cannot be taken.`,
    dryRun && 'Nothing was changed.',
  ];
  return [
    ...items.map(itemInWords),
    ...problems.map(
      ({ line, text, reason }) => `Line ${line} cannot be taken: ${asLine(reason)}\n${asBlock(text, '  > ')}`,
    ),
    ...notes.map((note) => asLine(`Note: ${note}`)),
    summary.filter(Boolean).join(' '),
    ...(routines > 0 && !dryRun ? [`New routines are off. ${advice}: routines on NAME`] : []),
  ].join('\n\n');
}
