import type { Delivery } from '../../../src-shared/channel.ts';
import { type Cell, table, type Tone } from '../terminal/table.ts';
import { fromNow } from '../terminal/times.ts';

const TONES: Record<Delivery['status'], Tone> = { sent: 'green', waiting: 'yellow', failed: 'red' };

function stateOf({ status, parts, partsSent = 0, nextTryAt }: Delivery): string {
  if (status === 'sent') return status;
  const partly = parts && partsSent > 0 ? ` after ${partsSent} of ${parts} parts` : '';
  const isLater = status === 'waiting' && nextTryAt && Date.parse(nextTryAt) > Date.now();
  return `${status}${partly}${isLater ? `, next try ${fromNow(nextTryAt, Date.now())}` : ''}`;
}

export function deliveryInWords(delivery: Delivery): string {
  const { event, name, answer } = delivery;
  return `${event} to ${name}: ${stateOf(delivery)}.${answer ? ` ${answer}` : ''}`;
}

/** For one cell or line: where all went, or else the worst that did not. Empty when there was nothing to send. */
export function deliveriesInShort(deliveries: Delivery[]): Exclude<Cell, string> {
  const unsent = deliveries.filter(({ status }) => status !== 'sent');
  const worst = unsent.find(({ status }) => status === 'failed') ?? unsent[0];
  if (worst) {
    const more = unsent.length > 1 ? ` (and ${unsent.length - 1} more)` : '';
    return { text: deliveryInWords(worst) + more, tone: TONES[worst.status] };
  }
  const names = [...new Set(deliveries.map(({ name }) => name))].join(', ');
  return { text: names && `sent to ${names}`, tone: 'green' };
}

export async function deliveriesTable(deliveries: Delivery[]): Promise<string> {
  const rows = deliveries.map((delivery) => [
    delivery.name,
    delivery.event,
    { text: stateOf(delivery), tone: TONES[delivery.status] },
    delivery.id,
    delivery.answer ?? '',
  ]);
  const isStuck = deliveries.some(({ status, tries }) => status !== 'sent' && tries > 0);
  const fix = isStuck ? '\nTo send one again: routines deliveries send-again ID' : '';
  return (await table(['TO', 'EVENT', 'STATE', 'ID', 'ANSWER'], rows)) + fix;
}
