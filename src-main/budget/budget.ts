import { z } from 'zod';
import { counted } from '../text/counted.ts';

/** What a routine or a bot has used on one day. */
export const tallySchema = z.object({ day: z.string(), runs: z.int(), cost: z.number(), told: z.boolean() });

export type Tally = z.output<typeof tallySchema>;

export interface Budgeted {
  name: string;
  maxRunsPerDay: number | null;
  maxCostPerDay: number | null;
  tally?: Tally | undefined;
  /** It covers only the turns that the bot scheduled itself. */
  selfScheduled?: boolean;
}

export function tallyOn({ tally }: Budgeted, day: string): Tally {
  return tally?.day === day ? tally : { day, runs: 0, cost: 0, told: false };
}

export function overCost(holder: Budgeted, day: string): string | undefined {
  const { cost } = tallyOn(holder, day);
  if (holder.maxCostPerDay === null || cost < holder.maxCostPerDay) return undefined;
  return `“${holder.name}” has spent ${Number(cost.toPrecision(3))} today, and its daily cap is ${holder.maxCostPerDay}.`;
}

export function overRuns(holder: Budgeted, day: string): string | undefined {
  if (holder.maxRunsPerDay === null || tallyOn(holder, day).runs < holder.maxRunsPerDay) return undefined;
  if (holder.selfScheduled)
    return `“${holder.name}” has reached its limit of ${counted(holder.maxRunsPerDay, 'turn')} a day for what it scheduled itself.`;
  return `“${holder.name}” has reached its limit of ${counted(holder.maxRunsPerDay, 'run')} a day.`;
}
