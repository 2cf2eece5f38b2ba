import type { Command } from 'commander';
import { Refusal, unwrap } from '../../src-shared/errors.ts';
import { type Answer, examples, printAnswer, withClient } from './command.ts';
import { printJson } from './terminal/print.ts';
import { table } from './terminal/table.ts';
import { parseObject, readText } from './typed-values.ts';

export function addCallCommand(program: Command): void {
  program
    .command('call')
    .summary('call any method of the protocol, or list them')
    .description('Calls a method and prints its reply as JSON. The word "call" may be left out.')
    .argument('[method]', 'its name; with none, the methods are listed')
    .argument('[params]', 'an object in relaxed JSON, or - to read it from standard input', '{}')
    .addHelpText(
      'after',
      examples(
        'routines call',
        'routines schedule.list {}',
        `routines schedule.create '{at: "2030-01-05T09:00", action: "notifications.send", params: {summary: "Hi"}}'`,
      ),
    )
    .action(async (method: string | undefined, typed: string, _options, command: Command) => {
      if (method === undefined) return printAnswer(command, await listMethods());
      // The reply is JSON, so an error is too.
      program.setOptionValue('json', true);
      const params = await parseObject(typed === '-' ? await readText(typed) : typed, 'the parameters');
      if ('type' in params && params.type !== method) {
        throw new Refusal(
          'invalid_params',
          `Remove "type": the method is already named as ${method}.`,
          'type',
        );
      }
      printJson(unwrap(await withClient((client) => client.send(method, params))));
    });
}

async function listMethods(): Promise<Answer> {
  const { METHODS } = await import('../../src-shared/protocol.ts');
  const methods = Object.entries(METHODS).map(([name, { kind, summary, params }]) => ({
    name,
    kind,
    summary,
    params: Object.keys(params.shape),
  }));
  const rows = methods.map(({ name, summary }) => [name, summary]);
  return { result: { methods }, words: () => table(['METHOD', 'WHAT IT DOES'], rows) };
}
