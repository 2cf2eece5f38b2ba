/** Format 1 had one webhook, and perhaps a second for bad news. They become channels that get the same events. */
import { z } from 'zod';
import type { KeptValue } from '../secret-file.ts';
import type { StoredChannel } from '../shapes.ts';
import { ownerEvent } from '../state-shapes.ts';
import { fieldsOf } from './format-1-records.ts';

const BAD_NEWS: StoredChannel['events'] = ['failed', 'warning'];

export function webhooksAsChannels(
  settings: unknown,
  createdAt: string,
  newId: (prefix: 'chn' | 'val') => string,
): { channels: StoredChannel[]; values: KeptValue[] } {
  const { webhookUrl, webhookFailureUrl } = fieldsOf(settings);
  const [usual, forBadNews] = [webhookUrl, webhookFailureUrl].map((url) => z.url().safeParse(url).data);
  const isApart = forBadNews !== undefined && forBadNews !== usual;
  const webhooks = [
    {
      name: 'Webhook',
      url: usual,
      events: ownerEvent.options.filter((event) => !isApart || !BAD_NEWS.includes(event)),
    },
    { name: 'Webhook for failures', url: isApart ? forBadNews : undefined, events: BAD_NEWS },
  ];
  const channels: StoredChannel[] = [];
  const values: KeptValue[] = [];
  for (const { name, url, events } of webhooks) {
    if (url === undefined) continue;
    const [key, { host }] = [`Channel url ${newId('val')}`, new URL(url)];
    // Or "works again" could overtake "failed" on its way to one service.
    const inOrderWith = channels.find((first) => first.host === host)?.id;
    channels.push({
      id: newId('chn'),
      name,
      kind: 'webhook',
      events,
      host,
      keys: { url: key },
      inOrderWith,
      createdAt,
    });
    values.push({ key, value: url });
  }
  return { channels, values };
}
