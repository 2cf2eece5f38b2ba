import { setImmediate as nextTurn } from 'node:timers/promises';
import manifest from '../../../package.json' with { type: 'json' };
import { isOpen } from '../../../src-shared/ended.ts';
import { messageOf, Refusal } from '../../../src-shared/errors.ts';
import type { Settings } from '../../../src-shared/settings.ts';
import { DAY, MINUTE } from '../../host/durations.ts';
import { soonestOf } from '../../routines/cursor.ts';
import { pauseAll, resumeAll } from '../../routines/pause-all.ts';
import { formatInstant } from '../../schedule/instants.ts';
import { byId } from '../../store/table.ts';
import { type Applied, type Desk, type Handlers, NOTHING_TO_SAY } from './handler.ts';

const TEN_YEARS = 3653 * DAY;
const ZONES_AT_ONCE = 20;

function failingAs(what: string): (cause: unknown) => never {
  return (cause) => {
    throw new Refusal('internal', `${what}: ${messageOf(cause)}`);
  };
}

function replyWithSettings({ live }: Desk): Applied<{ settings: Settings }> {
  return { reply: () => ({ settings: live.settings.get() }) };
}

export const appHandlers: Handlers<'app' | 'settings' | 'zones' | 'notices' | 'notifications'> = {
  'app.status': ({ about, live, clock, zones, keeper }) => {
    const next = soonestOf(live.routines.all());
    return {
      version: manifest.version,
      ...about,
      pid: process.pid,
      now: formatInstant(clock.now()),
      timeZone: zones.computer().name,
      zoneData: zones.data(),
      routines: live.routines.all().filter((routine) => routine.next !== null).length,
      openRuns: live.runs.all().filter(isOpen).length,
      deferredActions: live.actions.size,
      nextRunAt: next === Infinity ? null : formatInstant(next),
      storageFault: keeper.fault,
    };
  },
  'app.getStartAtLogin': async ({ loginItem }) => ({
    available: loginItem !== undefined,
    enabled: (await loginItem?.isEnabled()) ?? false,
  }),
  'app.setStartAtLogin': ({ loginItem }, { enabled }) => {
    if (!loginItem)
      throw new Refusal(
        'conflict',
        'Only the app can start at login. Start the daemon from a service manager such as systemd.',
      );
    return {
      ...NOTHING_TO_SAY,
      effect: () => loginItem.setEnabled(enabled).catch(failingAs('Start at login could not be changed')),
    };
  },

  'app.pause': (desk, { until }) => {
    pauseAll(desk, until);
    return replyWithSettings(desk);
  },
  'app.resume': (desk) => {
    resumeAll(desk);
    return replyWithSettings(desk);
  },
  'app.testWebhook': ({ live, webhook }) => {
    const { webhookUrl } = live.settings.get();
    if (webhookUrl === null) throw new Refusal('conflict', 'No webhook is set. Set webhookUrl first.');
    const notice = {
      event: 'test',
      summary: 'Routines can reach you',
      body: 'This is a test of the webhook.',
    } as const;
    return {
      ...NOTHING_TO_SAY,
      effect: () => webhook.post(webhookUrl, notice).catch(failingAs('The webhook failed')),
    };
  },

  'settings.get': (desk) => replyWithSettings(desk).reply(),
  'settings.update': (desk, changes) => {
    desk.live.settings.set({ ...desk.live.settings.get(), ...changes });
    return replyWithSettings(desk);
  },

  'zones.list': async ({ zones, clock }) => {
    const listed = [];
    for (const [index, name] of zones.names().entries()) {
      // The first call reads hundreds of files, which must hold up neither a due time nor a keystroke.
      if (index % ZONES_AT_ONCE === 0) await nextTurn();
      listed.push({ name, offsetMinutes: zones.get(name).offsetAt(clock.now()) / MINUTE });
    }
    return { zones: listed };
  },
  'zones.offsets': ({ zones, clock }, { timeZone }) => {
    const zone = timeZone === undefined ? zones.computer() : zones.get(timeZone);
    const from = Math.max(0, clock.now() - TEN_YEARS);
    const changes = [
      { at: from, offset: zone.offsetAt(from) },
      ...zone.changesBetween(from, clock.now() + TEN_YEARS),
    ];
    return {
      timeZone: zone.name,
      ...(timeZone === undefined && { problem: zones.computer().problem }),
      offsets: changes.map(({ at, offset }) => ({ from: formatInstant(at), offsetMinutes: offset / MINUTE })),
    };
  },

  'notices.list': ({ live }) => ({ notices: live.notices.all().toSorted(byId).reverse() }),
  'notices.dismiss': ({ live }, { id }) => {
    live.notices.delete(id);
    return NOTHING_TO_SAY;
  },
  'notifications.send': ({ notifier }, notification) => ({
    ...NOTHING_TO_SAY,
    effect: () => notifier.show(notification).catch(failingAs('The notification could not be shown')),
  }),
};
