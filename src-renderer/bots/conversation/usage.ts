import type { Usage } from '../../../src-shared/usage.ts';
import { LANGUAGE } from '../../time/locale.ts';

const compact = new Intl.NumberFormat(LANGUAGE, { notation: 'compact' });

export function formatTokens(tokens: number): string {
  return compact.format(tokens);
}

/** A fraction of a cent is not shown as nothing. The currency is whatever the agent wrote, which need not be a code. */
export function formatCost(cost: number, currency = ''): string {
  const digits = { minimumFractionDigits: 2, maximumFractionDigits: cost < 0.1 ? 4 : 2 };
  return /^[a-z]{3}$/i.test(currency)
    ? cost.toLocaleString(LANGUAGE, { ...digits, style: 'currency', currency })
    : `${cost.toLocaleString(LANGUAGE, digits)} ${currency}`.trim();
}

export function usageWords({ inputTokens, outputTokens, cost, currency }: Usage = {}): string[] {
  const words = [
    inputTokens !== undefined && `${formatTokens(inputTokens)} tokens in`,
    outputTokens !== undefined &&
      `${formatTokens(outputTokens)} ${inputTokens === undefined ? 'tokens ' : ''}out`,
    cost !== undefined && formatCost(cost, currency),
  ];
  return words.filter((word) => word !== false);
}
