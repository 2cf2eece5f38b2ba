import type { Command } from 'commander';
import type { Settings } from '../../../src-shared/settings.ts';
import type { Client } from '../../api/socket/client.ts';
import { counted } from '../../host/text.ts';
import { type Answer, askAndPrint, CLEARING, examples } from '../command.ts';
import { addFieldOptions, type FieldOptions, typedFields } from '../field-options.ts';
import { facts } from '../terminal/table.ts';
import { parseCount } from '../typed-values.ts';

const OPTIONS: FieldOptions<Settings & { startAtLogin: boolean }> = {
  historyDays: {
    flags: '--history-days <days>',
    help: 'delete history older than this, or keep it forever',
    parse: (typed) => (typed.trim().toLowerCase() === 'forever' ? null : parseCount(typed)),
  },
  webhookUrl: {
    flags: '--webhook <url>',
    help: 'also post notices here, as JSON',
    parse: String,
    cleared: null,
  },
  webhookFailureUrl: {
    flags: '--failure-webhook <url>',
    help: 'post bad news here instead, as Healthchecks expects',
    parse: String,
    cleared: null,
  },
  keepAwake: { flags: '--keep-awake', help: 'keep the computer from sleeping during a run', cleared: false },
  persist_schedule: {
    flags: '--persist-schedule',
    help: 'keep deferred actions across a restart',
    cleared: false,
  },
  startAtLogin: { flags: '--start-at-login', help: 'start the app, hidden, at login', cleared: false },
};

interface SettingsOptions {
  testWebhook?: boolean;
}

export function addSettingsCommand(program: Command): void {
  addFieldOptions(program.command('settings'), OPTIONS)
    .description('show or change the settings')
    .option('--test-webhook', 'post a test notice, and fail with the cause if that does')
    .addHelpText('after', CLEARING)
    .addHelpText(
      'after',
      examples(
        'routines settings --webhook https://ntfy.example/routines --test-webhook',
        'routines settings --history-days 90 --no-keep-awake',
      ),
    )
    .action((options: SettingsOptions, command: Command) =>
      askAndPrint(command, (client) => updateAndShow(client, options)),
    );
}

async function updateAndShow(client: Client, options: SettingsOptions): Promise<Answer> {
  const { startAtLogin, ...changes } = typedFields(OPTIONS, options);
  if (startAtLogin !== undefined) await client.call('app.setStartAtLogin', { enabled: startAtLogin });
  const { settings } = await client.call(
    Object.keys(changes).length > 0 ? 'settings.update' : 'settings.get',
    changes,
  );
  if (options.testWebhook) await client.call('app.testWebhook', {});
  const login = await client.call('app.getStartAtLogin', {});
  const yesOrNo = (on: boolean): string => (on ? 'yes' : 'no');
  const words = (): Promise<string> =>
    facts([
      [
        'History is kept',
        settings.historyDays === null ? 'forever' : `for ${counted(settings.historyDays, 'day')}`,
      ],
      ['Webhook', settings.webhookUrl ?? 'none'],
      ['Failure webhook', settings.webhookFailureUrl],
      ['Webhook test', options.testWebhook && 'delivered'],
      ['Keep awake', yesOrNo(settings.keepAwake)],
      ['Persist schedule', yesOrNo(settings.persist_schedule)],
      ['Start at login', login.available && yesOrNo(login.enabled)],
    ]);
  return { result: { settings }, words };
}
