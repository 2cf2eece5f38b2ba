import { copyFileSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { decodeTime } from 'ulid';
import { FORMAT } from '../../../src-main/store/shapes.ts';

export const FIXTURES = join(import.meta.dirname, 'fixtures');
export const CURRENT_FIXTURE = `state-${FORMAT}-history-${FORMAT}`;
export const FILES = ['state.json', 'history.db', 'secrets.json'];

/**
 * The core of the first release wrote it, and was killed with a run open in every phase. Its replies are those of that
 * release, started again on these files.
 */
export const KILLED_FIXTURE = 'state-1-history-1-killed';

/** The replies, less what differs by chance or has been changed on purpose. */
export function expectedOf(fixture: string): { now: string; replies: any[] } {
  const text = readFileSync(join(FIXTURES, fixture, 'expected.json'), 'utf8');
  const start = Date.parse(JSON.parse(text).now);
  return JSON.parse(text, (key, value) => {
    if (key === 'historyDays' && value === 365) return null;
    if (key === 'webhookUrl' || key === 'webhookFailureUrl') return undefined;
    if (fixture !== KILLED_FIXTURE || typeof value !== 'string') return value;
    const isMadeAtStart = /^msg_\w{26}$/.test(value) && decodeTime(value.slice(4).toUpperCase()) >= start;
    return isMadeAtStart || value.includes('and the next follows after') ? undefined : value;
  });
}

export function copyFixture(fixture: string, home: string): void {
  for (const file of readdirSync(join(FIXTURES, fixture)))
    if (file !== 'expected.json') copyFileSync(join(FIXTURES, fixture, file), join(home, file));
}
