import { join } from 'node:path';
import type { Bot } from '../../src-shared/bot.ts';
import type { Check } from '../../src-shared/doctor.ts';
import { messageOf } from '../../src-shared/errors.ts';

const title = 'Sandbox';

/** Nothing where there is no agent bot. */
export async function checkSandbox(home: string, bots: readonly Bot[]): Promise<Check[]> {
  const agents = bots.flatMap(({ name, runtime, archived }) =>
    runtime.kind === 'agent' && !archived ? { name, isConfined: runtime.sandbox !== false } : [],
  );
  if (agents.length === 0) return [];
  const free = agents.filter(({ isConfined }) => !isConfined).map(({ name }) => `“${name}”`);
  const without = free.length > 0 ? ` It is turned off for ${free.join(', ')}.` : '';
  if (free.length === agents.length) return [{ title, status: 'ok', detail: without.trim() }];
  const { sandboxFault } = await import('../workspaces/sandbox/availability.ts');
  const fault = await sandboxFault(join(home, 'sandbox')).catch((error: unknown) => ({
    why: `It could not be tried: ${messageOf(error)}.`,
    fix: 'Free some disk space.',
  }));
  if (!fault) return [{ title, status: 'ok', detail: `Agents run in the system’s sandbox.${without}` }];
  const detail = `No sandbox can start, so agents’ turns fail. ${fault.why}`;
  return [{ title, status: 'problem', detail, fix: fault.fix }];
}
