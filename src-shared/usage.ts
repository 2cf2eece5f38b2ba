import { z } from 'zod';
import { wholeNumber } from './fields.ts';

/** Each figure is present only where the agent reports it. */
export const usageSchema = z.object({
  inputTokens: z.number().optional(),
  outputTokens: z.number().optional(),
  cost: z.number().optional(),
  currency: z.string().optional(),
});

/** Days begin at midnight: for a routine in its own zone, for a bot in the computer's. */
export const budgetFields = {
  maxRunsPerDay: wholeNumber('The most runs a day', 1, 100_000).nullable().describe('Default null: no limit'),
  maxCostPerDay: z
    .number('The daily cost cap must be a number.')
    .positive('The daily cost cap must be more than 0.')
    .nullable()
    .describe('In the currency that the agent reports; default null: no limit'),
};

export type Usage = z.output<typeof usageSchema>;

export function addUsage(a: Usage | undefined, b: Usage | undefined): Usage | undefined {
  if (!a || !b) return a ?? b;
  const sum = (x?: number, y?: number): number | undefined => (x === undefined ? y : x + (y ?? 0));
  return {
    inputTokens: sum(a.inputTokens, b.inputTokens),
    outputTokens: sum(a.outputTokens, b.outputTokens),
    cost: sum(a.cost, b.cost),
    currency: b.currency ?? a.currency,
  };
}
