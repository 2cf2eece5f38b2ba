import type { Announcer } from './announcer.ts';
import type { OwnFolders } from './bots/own-folder.ts';
import type { Alarm } from './host/alarm.ts';
import type { Clock } from './host/clock.ts';
import type { Webhook } from './delivery/webhook.ts';
import type { BotTokens } from './bots/permissions/bot-tokens.ts';
import type { Permissions } from './bots/permissions/permissions.ts';
import type { Log, Notifier } from './host/ports.ts';
import type { Zones } from './schedule/zones.ts';
import type { Commits } from './store/commits.ts';
import type { NewId } from './store/ids.ts';
import type { Journal } from './store/journal.ts';
import type { Ledgers } from './store/ledgers.ts';
import type { Live } from './store/live.ts';

/** What the parts of the core work on. A function that changes `live` must be called inside a commit. */
export interface Context {
  live: Live;
  ledgers: Ledgers;
  journal: Journal;
  commits: Commits;
  clock: Clock;
  alarm: Alarm;
  zones: Zones;
  newId: NewId;
  announcer: Announcer;
  permissions: Permissions;
  botTokens: BotTokens;
  ownFolders: OwnFolders;
  webhook: Webhook;
  notifier: Notifier;
  log: Log;
}
