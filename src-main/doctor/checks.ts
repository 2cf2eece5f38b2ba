import type { Bot } from '../../src-shared/bot.ts';
import type { Check } from '../../src-shared/doctor.ts';
import type { Settings } from '../../src-shared/settings.ts';
import type { Status } from '../../src-shared/status.ts';
import type { LoginItem } from '../host/ports.ts';
import type { Zones } from '../schedule/zones.ts';
import { checkBots } from './bot-programs.ts';
import { checkDataFolder } from './data-folder.ts';
import { checkLoginShell, checkStartAtLogin, checkZoneData, NOT_RUNNING } from './computer.ts';
import { checkNotifications } from './notifications.ts';

export interface SetUp {
  home: string;
  zones: Zones;
  now: number;
  bots: readonly Bot[];
  settings: Settings;
  /** What only a running Routines knows. */
  running?: {
    owner: Status['owner'];
    storageFault: string | null;
    loginItem: LoginItem | undefined;
    environment(): Promise<NodeJS.ProcessEnv>;
  };
}

/** Changes nothing, and starts no bot. */
export async function checkSetUp({ home, zones, now, bots, settings, running }: SetUp): Promise<Check[]> {
  const [folder, login, inUse, startAtLogin, notifications] = await Promise.all([
    checkDataFolder(home, running?.storageFault ?? null),
    checkLoginShell(),
    running?.environment(),
    running ? checkStartAtLogin(running.loginItem) : NOT_RUNNING,
    checkNotifications(running?.owner, settings.webhookUrl !== null),
  ]);
  return [
    folder,
    checkZoneData(zones, now),
    login.check,
    ...(await checkBots(bots, { inUse: inUse ?? login.env, fresh: login.env })),
    startAtLogin,
    notifications,
  ];
}
