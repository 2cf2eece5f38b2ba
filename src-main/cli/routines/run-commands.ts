import type { Command } from 'commander';
import { hasEnded } from '../../../src-shared/ended.ts';
import { Refusal } from '../../../src-shared/errors.ts';
import type { Message } from '../../../src-shared/message.ts';
import type { Routine } from '../../../src-shared/routine.ts';
import type { Run } from '../../../src-shared/run.ts';
import { findRoutine } from '../../api/look-up.ts';
import type { Client } from '../../api/socket/client.ts';
import { deliveriesTable } from '../channels/delivery-wording.ts';
import { type Answer, askAndPrint, examples, wantsJson } from '../command.ts';
import { EXIT_FOR_ENDING } from '../exit-codes.ts';
import { followRun } from '../follow.ts';
import { printOutput, withWholeOutput } from '../output.ts';
import { asLine, asOutput, print, printRemark } from '../terminal/print.ts';
import { findRun, latestRun } from './find-run.ts';
import { outcomeInFull } from './wording.ts';

export function addRunCommands(program: Command): void {
  program
    .command('run')
    .description('run a routine now, outside its schedule')
    .argument('<routine>', 'its name or id')
    .option('-w, --wait', 'stream the output; exit 0 if done, 1 if failed, 7 if skipped, 8 if cancelled')
    .addHelpText('after', examples('routines run backup', 'routines run backup --wait && echo saved'))
    .action((typed: string, options: { wait?: boolean }, command: Command) =>
      askAndPrint(command, async (client) => {
        const routine = await findRoutine(client, typed);
        const { run } = await client.call('routines.runNow', { id: routine.id });
        if (options.wait) return waitFor(client, routine, run, wantsJson(command));
        const state = hasEnded(run) || run.status === 'queued' ? outcomeInFull(run) : 'started';
        return { result: { run }, words: () => asLine(`"${routine.name}" ${state} (${run.id})`) };
      }),
    );

  program
    .command('output')
    .description('print all that a run wrote, or its gate if the bot was not run')
    .argument(
      '<run>',
      "a run's or a message's id, or a routine for its latest run that began or whose gate printed",
    )
    .addHelpText('after', examples('routines output backup', 'routines output backup | less'))
    .action((typed: string, _options, command: Command) =>
      askAndPrint(command, async (client) => {
        const { run, message } = await findOutput(client, typed);
        if (!wantsJson(command)) {
          await printFoundOutput(client, run, message);
          if (run?.deliveries.length) printRemark(await deliveriesTable(run.deliveries));
        }
        const whole = message && wantsJson(command) ? await withWholeOutput(client, message) : undefined;
        return { result: { run, message: whole }, words: () => '' };
      }),
    );

  program
    .command('cancel')
    .description('end an open run, and every process that it started')
    .argument('<run>', "a run's id, or a routine for its open run")
    .addHelpText('after', examples('routines cancel backup'))
    .action((typed: string, _options, command: Command) =>
      askAndPrint(command, async (client) => {
        const { id } = await findRun(client, typed, 'has no open run', async ({ openRun }) => openRun);
        const result = await client.call('routines.cancelRun', { runId: id });
        const state = hasEnded(result.run) ? result.run.status : 'stopping';
        return { result, words: () => `The run is ${state} (${id}).` };
      }),
    );
}

async function waitFor(client: Client, routine: Routine, run: Run, json: boolean): Promise<Answer> {
  if (run.status === 'queued') printRemark('Queued behind the run that is open now.');
  const result = await followRun(client, run.id, !json);
  process.exitCode = EXIT_FOR_ENDING[result.run.status];
  if (!json) printRemark(asLine(`"${routine.name}" ${outcomeInFull(result.run)}`));
  return { result, words: () => '' };
}

async function findOutput(client: Client, typed: string): Promise<{ run?: Run; message?: Message }> {
  if (/^msg_\w{20,}$/.test(typed.trim())) return client.call('messages.get', { id: typed });
  const run = await findRun(client, typed, 'has not run yet', ({ id }) =>
    latestRun(client, id, (each) => each.startedAt ?? each.gateOutput),
  );
  if (run.messageId) return { run, ...(await client.call('messages.get', { id: run.messageId })) };
  if (run.gateOutput) return { run };
  throw new Refusal('not_found', `That run has no output: ${outcomeInFull(run)}`);
}

async function printFoundOutput(client: Client, run?: Run, message?: Message): Promise<void> {
  if (message?.outputDropped) {
    throw new Refusal(
      'not_found',
      'That output was dropped to keep the history within its size. To keep more: routines settings --history-megabytes',
    );
  }
  const state = run && `${hasEnded(run) ? 'ended as' : 'is'} ${outcomeInFull(run)}`;
  if (!message) {
    printRemark(asLine(`This is from the gate, and the run ${state}`));
    return print(`${asOutput(run?.gateOutput ?? '')}\n`);
  }
  await printOutput(client, message);
  if (!hasEnded(message)) printRemark('It has not ended, so this is the output so far.');
  else if (run && message.status === 'failed') printRemark(asLine(`The run ${state}`));
}
