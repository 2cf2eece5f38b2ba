import { BellRing, Hash, type LucideIcon, Mail, MessagesSquare, Send, Webhook } from 'lucide-react';
import type { WhereTo } from '../../src-shared/channel-kinds.ts';
import type { ChannelKind } from '../../src-shared/channel.ts';

export interface FieldWords {
  label: string;
  /** Where to find it. */
  hint: string;
  placeholder?: string;
}

/** In the order in which they are offered. */
export const CHANNEL_LOOKS: Record<
  ChannelKind,
  { icon: LucideIcon; fields: Partial<Record<WhereTo, FieldWords>> }
> = {
  ntfy: {
    icon: BellRing,
    fields: {
      url: {
        label: 'Address',
        placeholder: 'https://ntfy.sh/your-topic',
        hint: 'The server, and the topic that you follow in the ntfy app. Pick a topic that nobody can guess.',
      },
      token: { label: 'Access token', hint: 'For a protected topic. It is under Account in ntfy’s web app.' },
    },
  },
  telegram: {
    icon: Send,
    fields: {
      token: { label: 'Bot token', hint: 'Send /newbot to @BotFather in Telegram, and it answers with one.' },
      chatId: {
        label: 'Chat',
        placeholder: '123456789 or @channel',
        hint: 'Write to your bot. The chat’s id is then at api.telegram.org/bot<token>/getUpdates.',
      },
      topicId: { label: 'Topic', hint: 'In a group with topics: the last number of the topic’s link.' },
      apiUrl: { label: 'API server', hint: 'Only if you run a Bot API server of your own.' },
    },
  },
  slack: {
    icon: Hash,
    fields: {
      url: {
        label: 'Address',
        placeholder: 'https://hooks.slack.com/services/…',
        hint: 'Make an app at api.slack.com/apps, turn on Incoming Webhooks, and add one for a channel.',
      },
    },
  },
  discord: {
    icon: MessagesSquare,
    fields: {
      url: {
        label: 'Address',
        placeholder: 'https://discord.com/api/webhooks/…',
        hint: 'In the Discord channel’s settings: Integrations, Webhooks, Copy Webhook URL.',
      },
    },
  },
  email: {
    icon: Mail,
    fields: {
      smtpUrl: {
        label: 'Mail server',
        placeholder: 'smtps://user:password@smtp.example.com',
        hint: 'Your provider’s SMTP server, often with an app password. For port 587, start with smtp://.',
      },
      from: {
        label: 'From',
        placeholder: 'you@example.com',
        hint: 'An address that this account may send from.',
      },
      to: {
        label: 'To',
        placeholder: 'you@example.com',
        hint: 'One address, or several with commas between.',
      },
    },
  },
  webhook: {
    icon: Webhook,
    fields: {
      url: { label: 'Address', placeholder: 'https://', hint: 'Any address that takes a POST of JSON.' },
    },
  },
};
