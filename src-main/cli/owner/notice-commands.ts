import type { Command } from 'commander';
import { Refusal } from '../../../src-shared/errors.ts';
import type { Notice } from '../../../src-shared/notice.ts';
import { withIds } from '../../api/names.ts';
import { examples } from '../help.ts';
import { ask } from '../session.ts';
import { counted } from '../../host/text.ts';
import { asBlock, asLine } from '../terminal/safe-text.ts';
import { fromNow } from '../terminal/times.ts';

export function addNoticeCommands(program: Command): void {
  const notices = program
    .command('notices')
    .description('read and dismiss what Routines has to tell you')
    .addHelpText('after', examples('routines notices', 'routines notices dismiss --all'));

  notices
    .command('list', { isDefault: true })
    .description('list notices, newest first (the default)')
    .action((_options, command: Command) =>
      ask(command, async (client) => {
        const result = await client.call('notices.list', {});
        return { result, words: () => result.notices.map(inWords).join('\n\n') || 'No notices.' };
      }),
    );

  notices
    .command('dismiss')
    .description('dismiss notices')
    .argument('[id...]', 'their ids')
    .option('-a, --all', 'every one')
    .action((ids: string[], { all = false }: { all?: boolean }, command: Command) =>
      ask(command, async (client) => {
        if (all === ids.length > 0) throw new Refusal('invalid_params', 'Give either ids or --all.');
        const open = (await client.call('notices.list', {})).notices;
        const chosen = all ? open : withIds(open, ids, 'notice');
        await Promise.all(chosen.map(({ id }) => client.call('notices.dismiss', { id })));
        return { result: { notices: chosen }, words: () => `Dismissed ${counted(chosen.length, 'notice')}.` };
      }),
    );
}

function inWords({ id, at, summary, body }: Notice): string {
  return `${asLine(summary)} (${fromNow(at, Date.now())}, ${id})\n${asBlock(body, '  ')}`.trimEnd();
}
