import type { AgentConfig } from '../../src-shared/bot.ts';

export type Level = NonNullable<AgentConfig['permissions']>;

/** `label` is the choice, `state` says it of a bot, and `limit` is what it cannot guarantee. */
export const LEVELS: Record<Level, { label: string; state: string; note: string; limit: string }> = {
  ask: {
    label: 'Ask me first',
    state: 'Asks first',
    note: 'It waits for your answer before it runs a command or changes a file.',
    limit:
      'This is no sandbox. Routines can answer only what the agent asks, and agents do some things unasked, such as reading files. A command that you allow can do all that you can, which includes changing Routines.',
  },
  read_only: {
    label: 'Only read',
    state: 'Only reads',
    note: 'It may read and search its own folder, but no keys. Anything else is denied at once.',
    limit:
      'This is no sandbox. It relies on the agent to ask, and to say truly what a tool does. Keys are known by their place and name, and what it reads goes to its model.',
  },
  allow_all: {
    label: 'Allow everything',
    state: 'Never asks',
    note: 'It does whatever it decides to, with nobody watching.',
    limit:
      'It can do all that you can: delete files, reach your accounts and change Routines itself. A web page or file that it reads could talk it into that.',
  },
};
