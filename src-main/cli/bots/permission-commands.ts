import type { Command } from 'commander';
import type { Grant, PermissionRequest } from '../../../src-shared/agent.ts';
import { botsById, routinesById, withIds } from '../../api/look-up.ts';
import type { Client } from '../../api/socket/client.ts';
import { type Answer, askAndPrint, examples } from '../command.ts';
import { asBlock, asLine } from '../terminal/print.ts';
import { fromNow } from '../terminal/times.ts';

const ANSWERS = [
  { name: 'allow', answer: 'allow_once', help: 'allow a request once', said: 'Allowed once' },
  {
    name: 'always',
    answer: 'always',
    help: 'always allow its routine this tool with this input',
    said: 'Always allowed',
  },
  { name: 'deny', answer: 'deny', help: 'deny a request', said: 'Denied' },
] as const;

export function addPermissionCommands(program: Command): void {
  const permissions = program
    .command('permissions')
    .description('answer what agents ask, and revoke what they were granted')
    .addHelpText('after', examples('routines permissions', 'routines permissions allow ask_01k…'));

  permissions
    .command('list', { isDefault: true })
    .description('list open requests and lasting grants (the default)')
    .action((_options, command: Command) => askAndPrint(command, list));

  // The id is never implied: the one open request may no longer be the one that was read.
  for (const { name, answer, help, said } of ANSWERS) {
    permissions
      .command(name)
      .description(help)
      .argument('<id>', "the request's id")
      .action((id: string, _options, command: Command) =>
        askAndPrint(command, async (client) => ({
          result: await client.call('permissions.answer', { id, answer }),
          words: () => `${said}.`,
        })),
      );
  }

  permissions
    .command('revoke')
    .description('take back grants')
    .argument('<id...>', 'their ids')
    .action((ids: string[], _options, command: Command) =>
      askAndPrint(command, async (client) => {
        const grants = withIds((await client.call('permissions.list', {})).grants, ids, 'grant');
        await Promise.all(grants.map(({ id }) => client.call('permissions.revoke', { id })));
        return {
          result: { grants },
          words: () => grants.map(({ title }) => asLine(`Revoked: ${title}`)).join('\n'),
        };
      }),
    );
}

/** No table, since an input that is cut to fit could hide what it does. */
async function list(client: Client): Promise<Answer> {
  const [result, bots] = await Promise.all([client.call('permissions.list', {}), botsById(client)]);
  const { requests, grants } = result;
  const routines = await routinesById(
    client,
    [...requests, ...grants].flatMap(({ routineId }) => routineId ?? []),
  );
  const entry = (state: string, use: PermissionRequest | Grant, advice: string): string => {
    const routine = use.routineId ? `, in "${routines.get(use.routineId)?.name}"` : '';
    const heading = asLine(`${state}: ${bots.get(use.botId)?.name}${routine}: ${use.title} (${use.kind})`);
    const folder = 'folder' in use && use.folder && `  ${asLine(`In ${use.folder}`)}`;
    return [heading, folder, asBlock(use.input, '  > '), `  ${advice}`].filter(Boolean).join('\n');
  };
  const entries = [
    ...requests.map((request) => {
      const answers = request.canAlways ? 'allow|always|deny' : 'allow|deny';
      const advice = `Denied ${fromNow(request.deadline, Date.now())} unless you answer: routines permissions ${answers} ${request.id}`;
      return entry('Needs you', request, advice);
    }),
    ...grants.map((grant) =>
      entry('Always allowed', grant, `To take it back: routines permissions revoke ${grant.id}`),
    ),
  ];
  return {
    result,
    words: () => entries.join('\n\n') || 'No agent is asking, and nothing is always allowed.',
  };
}
