import { linuxTable } from './linux-table.ts';
import { macTable, windowsTable } from './listed-tables.ts';
import type { ProcessRoot } from './process-root.ts';
import type { ProcessTable } from './process-table.ts';

const TABLES: Partial<Record<NodeJS.Platform, ProcessTable>> = { darwin: macTable, win32: windowsTable };

export const systemTable = TABLES[process.platform] ?? linuxTable;

export function rootOf(pid: number): ProcessRoot {
  return { pid, birth: `${systemTable.epoch()}@${systemTable.bornAt(pid)}` };
}

/** Undefined for a root from before the computer last started. */
export function birthTime({ birth }: ProcessRoot): number | undefined {
  const [epoch, bornAt] = birth.split('@');
  return epoch === systemTable.epoch() ? Number(bornAt) : undefined;
}
