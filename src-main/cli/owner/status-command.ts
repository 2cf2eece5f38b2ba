import type { Command } from 'commander';
import { recordedAddress } from '../../api/socket/address.ts';
import type { Client } from '../../api/socket/client.ts';
import { examples } from '../help.ts';
import { type Answer, ask } from '../session.ts';
import { counted } from '../../host/text.ts';
import { type Cell, facts } from '../terminal/table.ts';
import { fromNow } from '../terminal/times.ts';
import { pauseInWords } from './pause-commands.ts';

export function addStatusCommand(program: Command): void {
  program
    .command('status')
    .description('say whether Routines is running, and how it is doing')
    .addHelpText('after', examples('routines status', 'routines status >/dev/null || echo "not running"'))
    .action((_options, command: Command) => ask(command, report));
}

async function report(client: Client): Promise<Answer> {
  const [status, { notices }, { requests }, { settings }] = await Promise.all([
    client.call('app.status', {}),
    client.call('notices.list', {}),
    client.call('permissions.list', {}),
    client.call('settings.get', {}),
  ]);
  const socket = recordedAddress(status.home)?.path ?? '';
  const { pausedUntil } = settings;
  const now = Date.parse(status.now);
  const alarm = (text: string): Cell => ({ text, tone: 'red' });
  const words = (): Promise<string> =>
    facts([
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
      ['Paused', pausedUntil && alarm(pauseInWords(pausedUntil))],
      ['Cannot save', status.storageFault && alarm(status.storageFault)],
      [
        'Needs you',
        requests.length > 0 && alarm(`${counted(requests.length, 'request')}. See: routines permissions`),
      ],
      [
        'Notices',
        notices[0] && alarm(`${notices.length}, the latest: ${notices[0].summary}. See: routines notices`),
      ],
    ]);
  return { result: { ...status, socket, pausedUntil, notices, requests }, words };
}
