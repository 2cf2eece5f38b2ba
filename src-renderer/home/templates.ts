import { CalendarCheck, FolderClock, Footprints, HardDrive, type LucideIcon } from 'lucide-react';
import type { Schedule, Weekday } from '../../src-shared/schedule.ts';

export interface Template {
  name: string;
  icon: LucideIcon;
  does: string;
  when: string;
  kind: 'shell' | 'reminder';
  prompt: string;
  schedule: Schedule;
}

const ON_WINDOWS = navigator.userAgent.includes('Windows');
const WORKDAYS: Weekday[] = ['mon', 'tue', 'wed', 'thu', 'fri'];
const NOTHING_OLD = 'Nothing in Downloads is older than 30 days.';

/** The scripts only read, and use nothing but what every system has: PowerShell on Windows, POSIX tools elsewhere. */
export const TEMPLATES: Template[] = [
  {
    name: 'Check disk space',
    icon: HardDrive,
    does: 'Shows how full your disk is.',
    when: 'Mondays at 9:00',
    kind: 'shell',
    prompt: ON_WINDOWS ? 'Get-PSDrive -PSProvider FileSystem | Format-Table -AutoSize' : 'df -h "$HOME"',
    schedule: { kind: 'weekly', days: ['mon'], times: ['09:00'] },
  },
  {
    name: 'Find old downloads',
    icon: FolderClock,
    does: 'Lists downloads older than 30 days. It deletes nothing.',
    when: 'Fridays at 16:00',
    kind: 'shell',
    prompt: ON_WINDOWS
      ? [
          '$old = Get-ChildItem ~/Downloads -File -ErrorAction Ignore | Where-Object LastWriteTime -lt (Get-Date).AddDays(-30)',
          `if ($old) { $old.FullName } else { '${NOTHING_OLD}' }`,
        ].join('\n')
      : `find "$HOME/Downloads/" -maxdepth 1 -type f -mtime +30 2>/dev/null | grep . ||\n  echo "${NOTHING_OLD}"`,
    schedule: { kind: 'weekly', days: ['fri'], times: ['16:00'] },
  },
  {
    name: 'Take a break',
    icon: Footprints,
    does: 'Reminds you to get up from your desk.',
    when: 'Weekdays at 11:00 and 15:00',
    kind: 'reminder',
    prompt: 'Stand up, stretch and look out of the window.',
    schedule: { kind: 'weekly', days: WORKDAYS, times: ['11:00', '15:00'] },
  },
  {
    name: 'Plan the week',
    icon: CalendarCheck,
    does: 'Reminds you to choose what matters.',
    when: 'Mondays at 8:30',
    kind: 'reminder',
    prompt: 'Which three things would make this a good week?',
    schedule: { kind: 'weekly', days: ['mon'], times: ['08:30'] },
  },
];
