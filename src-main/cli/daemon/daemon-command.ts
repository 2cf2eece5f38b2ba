import type { Command } from 'commander';
import { examples } from '../help.ts';

export function addDaemonCommand(program: Command, commandPath: string): void {
  program
    .command('daemon')
    .summary('run the scheduler with no window')
    .description('Runs the scheduler in the foreground and logs what fires, until SIGTERM or Ctrl-C.')
    .option('-v, --verbose', 'log more')
    .addHelpText(
      'after',
      examples('routines daemon', 'ROUTINES_HOME=/srv/routines routines daemon --verbose'),
    )
    .action(async (options: { verbose?: boolean }) => {
      hideExperimentalWarnings();
      const { runDaemon } = await import('./daemon.ts');
      await runDaemon(commandPath, options.verbose === true);
    });
}

/** Early releases of Node 24 warn about their own SQLite, which is nothing that a user can act on. */
function hideExperimentalWarnings(): void {
  const printers = process.listeners('warning');
  process.removeAllListeners('warning').on('warning', (warning) => {
    if (warning.name !== 'ExperimentalWarning') for (const printer of printers) printer(warning);
  });
}
