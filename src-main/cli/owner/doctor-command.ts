import type { Command } from 'commander';
import type { Check } from '../../../src-shared/doctor.ts';
import { NotRunning } from '../../api/socket/client.ts';
import { dataFolder } from '../../host/data-folder.ts';
import { EXIT } from '../exit-codes.ts';
import { examples } from '../help.ts';
import { printAnswer, withClient } from '../session.ts';
import { type Cell, table, type Tone } from '../terminal/table.ts';

const TONES: Record<Check['status'], Tone> = { ok: 'green', warning: 'yellow', problem: 'red' };

export function addDoctorCommand(program: Command): void {
  program
    .command('doctor')
    .summary('check the set-up, and name the fix for each fault')
    .description('Checks the set-up, even with nothing running. Exits with 1 when it finds a problem.')
    .addHelpText('after', examples('routines doctor'))
    .action(async (_options, command: Command) => {
      const checks = await runChecks();
      if (checks.some(({ status }) => status === 'problem')) process.exitCode = EXIT.failed;
      await printAnswer(command, { result: { checks }, words: () => table([], checks.flatMap(rowsOf)) });
    });
}

async function runChecks(): Promise<Check[]> {
  try {
    return (await withClient((client) => client.call('doctor.check', {}))).checks;
  } catch (error) {
    if (!(error instanceof NotRunning)) throw error;
    const { offlineChecks } = await import('../../doctor/offline.ts');
    return offlineChecks(dataFolder());
  }
}

function rowsOf({ status, title, detail, fix }: Check): Cell[][] {
  return [[{ text: status, tone: TONES[status] }, title, detail], ...(fix ? [['', '', `Fix: ${fix}`]] : [])];
}
