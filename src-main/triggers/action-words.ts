import { excerpt } from '../../src-shared/shortened.ts';
import type { StoredAction } from '../store/shapes.ts';
import type { Stored } from '../store/store.ts';

const QUOTED_CHARS = 80;

function quoted(value: unknown): string {
  return `“${excerpt(String(value), QUOTED_CHARS)}”`;
}

export function actionInWords(
  { routines, bots }: Pick<Stored, 'routines' | 'bots'>,
  { action, params }: Pick<StoredAction, 'action' | 'params'>,
): string {
  const routine = quoted(routines.get(String(params.id))?.name ?? params.id);
  const bot = bots.get(String(params.botId ?? params.id))?.name ?? 'a bot';
  const words: Record<string, string | undefined> = {
    noop: 'Signal the programs that are listening',
    'notifications.send': `Show the notification ${quoted(params.summary)}`,
    'messages.send': `Send ${bot} ${quoted(params.text)}`,
    'routines.create': `Create the routine ${quoted(params.name)}`,
    'routines.update': `Change ${routine}`,
    'routines.runNow': `Run ${routine}`,
    'routines.setEnabled': `Turn ${routine} ${params.enabled ? 'on' : 'off'}`,
    'routines.archive': `Archive ${routine}`,
    'routines.restore': `Restore ${routine}`,
    'routines.cancelRun': 'Cancel a run',
    'bots.create': `Create the bot ${quoted(params.name)}`,
    'bots.update': `Change ${bot}`,
    'bots.setPaused': `${params.paused ? 'Pause' : 'Resume'} ${bot}`,
    'bots.archive': `Archive ${bot}`,
    'bots.restore': `Restore ${bot}`,
    'schedule.create': 'Schedule another action',
    'schedule.delete': 'Delete a scheduled action',
    'app.pause': 'Pause everything',
    'app.resume': 'Resume everything',
    'settings.update': 'Change the settings',
  };
  return words[action] ?? `Call ${action}`;
}
