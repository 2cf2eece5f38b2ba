import type { Usage } from '../../src-shared/usage.ts';
import { counted } from '../time/format.ts';
import { LANGUAGE } from '../time/locale.ts';

/** One run often costs less than a cent, which must not read as nothing. The currency is any text that an agent sent. */
export function formatCost(cost: number, currency = ''): string {
  const digits =
    cost > 0 && cost < 0.01
      ? { maximumSignificantDigits: 2 }
      : { minimumFractionDigits: 2, maximumFractionDigits: 2 };
  return /^[a-z]{3}$/i.test(currency)
    ? cost.toLocaleString(LANGUAGE, { ...digits, style: 'currency', currency })
    : `${cost.toLocaleString(LANGUAGE, digits)} ${currency}`.trim();
}

export function tokenWords({ inputTokens = 0, outputTokens = 0 }: Usage): string | undefined {
  const tokens = inputTokens + outputTokens;
  return tokens > 0 ? counted(tokens, 'token') : undefined;
}

/** Empty where the agent reported nothing. */
export function usageWords(usage: Usage = {}): string {
  const cost = usage.cost !== undefined && formatCost(usage.cost, usage.currency);
  return [tokenWords(usage), cost].filter(Boolean).join(' · ');
}
