import { writeFileSync } from 'node:fs';
import type { Command } from 'commander';
import { messageOf, Refusal } from '../../../src-shared/errors.ts';
import { PRIVATE_FILE } from '../../store/data-folder.ts';
import { examples } from '../help.ts';
import { wantsJson, withClient } from '../session.ts';
import { print, printJson, remark } from '../terminal/print.ts';
import { asLine, asText } from '../terminal/safe-text.ts';
import { parseCount } from '../typed-values.ts';

interface ExportOptions {
  ics?: boolean;
  days?: number;
}

export function addExportCommand(program: Command): void {
  program
    .command('export')
    .summary('write out bots and routines, or a calendar')
    .description('Writes bots and routines as JSON with no secrets, or the coming times as a calendar.')
    .argument('[file]', 'a new file; by default standard output')
    .option('--ics', 'the coming times as iCalendar; the default for a file named *.ics')
    .option('--days <count>', 'how many days the calendar covers (default 30)', parseCount)
    .addHelpText(
      'after',
      examples('routines export > routines.json', 'routines export --ics --days 90 routines.ics'),
    )
    .action(
      async (file: string = '-', { ics = /\.ics$/i.test(file), days }: ExportOptions, command: Command) => {
        if (days !== undefined && !ics)
          throw new Refusal('invalid_params', '--days is for a calendar. Add --ics.');
        const result = await withClient((client) =>
          client.call('transfer.export', { format: ics ? 'ics' : 'json', days }),
        );
        if (file !== '-') save(file, result.text);
        if (wantsJson(command)) return printJson(result);
        if (file === '-') print(process.stdout.isTTY ? asText(result.text) : result.text);
        if (result.leftOut.length > 0) remark(['Left out:', ...result.leftOut.map(asLine)].join('\n  '));
      },
    );
}

/** Never over another file: `export` for `import` is an easy slip, and would destroy the backup. */
function save(file: string, text: string): void {
  try {
    writeFileSync(file, text, { flag: 'wx', mode: PRIVATE_FILE });
  } catch (error) {
    const fix = 'Name a new file, or replace one with: routines export > FILE';
    throw new Refusal('invalid_params', `${file} cannot be made (${messageOf(error)}). ${fix}`);
  }
}
