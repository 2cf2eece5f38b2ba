import type { Command } from 'commander';
import type { Notice } from '../../src-shared/notice.ts';
import type { Status } from '../../src-shared/status.ts';
import { recordedAddress } from '../api/socket/address.ts';
import { examples } from './help.ts';
import { ask } from './session.ts';
import { type Cell, table } from './terminal/table.ts';
import { fromNow } from './terminal/times.ts';

export function addStatusCommand(program: Command): void {
  program
    .command('status')
    .description('say whether Routines is running, and how it is doing')
    .addHelpText('after', examples('routines status', 'routines status >/dev/null || echo "not running"'))
    .action((_options, command: Command) =>
      ask(command, async (client) => {
        const [status, { notices }] = await Promise.all([
          client.call('app.status', {}),
          client.call('notices.list', {}),
        ]);
        const socket = recordedAddress(status.home)?.path ?? '';
        return {
          result: { ...status, socket, notices },
          words: () => table([], rows(status, socket, notices)),
        };
      }),
    );
}

function rows(status: Status, socket: string, notices: Notice[]): Cell[][] {
  const now = Date.parse(status.now);
  const alarm = (label: string, text: string): Cell[] => [{ text: label, tone: 'red' }, text];
  return [
    [
      'Running',
      `${status.owner} ${status.version}, pid ${status.pid}, started ${fromNow(status.startedAt, now)}`,
    ],
    ['Data folder', status.home],
    ['Socket', socket],
    ['Time zone', `${status.timeZone} (${status.zoneData.source} zone data ${status.zoneData.version})`],
    ['Routines on', String(status.routines)],
    ['Open runs', String(status.openRuns)],
    ['Deferred actions', String(status.deferredActions)],
    ['Next run', status.nextRunAt ? fromNow(status.nextRunAt, now) : 'none'],
    ...(status.storageFault ? [alarm('Cannot save', status.storageFault)] : []),
    ...notices.map((notice) => alarm('Notice', `${notice.summary}: ${notice.body} (${notice.id})`)),
  ];
}
