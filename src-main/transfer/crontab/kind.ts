import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { CrontabKind } from '../../../src-shared/transfer.ts';
import { readLine, splitUser } from './lines.ts';

/** A system crontab has a user's name between the time and the command, and nothing in a line says so. */

const SYSTEM_PATH = /^(?:\/private)?\/etc\/crontab$|\/cron\.d\/[^/]+$/;
const USERS_PATH = /^\/var\/(?:spool\/cron|cron\/tabs|at\/tabs)\//;
const SYSTEM_HEADING = /^#.*(?:\b(?:user(?:-?name)?|who)\s+command\b|system-wide crontab)/i;
const USERS_HEADING = /^#.*\bdow\s+command\b/i;

/** Accounts that packages make, and that are not also the name of a program that jobs run. */
const ACCOUNT =
  /^(?:root|nobody|daemon|www|www-data|apache|wwwrun|postgres|munin|nagios|zabbix|cacti|logcheck|amavis|clamav|list|mailman|smmsp|tomcat\d*|jenkins|oracle|operator|ubuntu|ec2-user|pi|debian-[\w-]+)$/i;
/** What starts a command and is seldom an argument. */
const COMMAND_START = /^(?:(?:cd|test|\[|if|command)\s|\S*\/s?bin\/|\/\S+\.sh(?:\s|$)|[A-Z_]+=)/;
const RUNS_ITS_ARGUMENT =
  /^(?:cd|exec|source|time|if|export|eval|command|sudo|doas|nice|flock|c?h?ronic|run-one|\w*sh|python[\d.]*|php[\d.]*|node|ruby|perl)$/;
const PROGRAM_FOLDERS = ['/usr/local/bin', '/usr/bin', '/bin', '/usr/sbin', '/sbin'];

export function namesAccount(written: string): boolean {
  return ACCOUNT.test(splitUser(written)?.user ?? '');
}

function isProgram(word: string): boolean {
  return RUNS_ITS_ARGUMENT.test(word) || PROGRAM_FOLDERS.some((folder) => existsSync(join(folder, word)));
}

/** By where the file is, else by its heading, else by how its jobs begin. */
export function kindOf(lines: string[], path = ''): CrontabKind {
  if (SYSTEM_PATH.test(path)) return 'system';
  if (USERS_PATH.test(path)) return 'user';
  const jobs = lines.map(readLine).flatMap((line) => (line.kind === 'job' ? line.command : []));
  const accounts = jobs.filter(namesAccount).length;
  if (accounts > jobs.length / 2) return 'system';
  const split = jobs.flatMap((job) => splitUser(job) ?? []);
  if (jobs.length === 0 || split.length < jobs.length) return 'user';
  const isHeaded = (heading: RegExp): boolean => lines.some((line) => heading.test(line.trim()));
  if (isHeaded(SYSTEM_HEADING)) return 'system';
  if (isHeaded(USERS_HEADING) || split.some(({ user }) => !ACCOUNT.test(user) && isProgram(user)))
    return 'user';
  return accounts > 0 || split.every(({ command }) => COMMAND_START.test(command)) ? 'system' : 'user';
}
