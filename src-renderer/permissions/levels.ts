import type { AgentConfig } from '../../src-shared/bot.ts';

export type Level = NonNullable<AgentConfig['permissions']>;

interface Words {
  note: string;
  /** What it cannot guarantee. */
  limit: string;
}

/** `label` is the choice, and `state` says it of a bot. What it comes to depends on the sandbox. */
export const LEVELS: Record<Level, { label: string; state: string; sandboxed: Words; unconfined: Words }> = {
  ask: {
    label: 'Ask me first',
    state: 'Asks first',
    sandboxed: {
      note: 'It asks before it runs a command or changes a file in a folder of yours. In its own copy or folder it need not.',
      limit:
        'Routines can answer only what the agent asks, and agents do some things unasked, such as reading files. The sandbox holds either way.',
    },
    unconfined: {
      note: 'It waits for your answer before it runs a command or changes a file.',
      limit:
        'Routines can answer only what the agent asks, and agents do some things unasked, such as reading files. A command that you allow can do all that you can.',
    },
  },
  read_only: {
    label: 'Only read',
    state: 'Only reads',
    sandboxed: {
      note: 'It may read and search its own folder, but no keys. Anything else is denied at once.',
      limit: 'The sandbox keeps it from changing its folder even unasked. What it reads goes to its model.',
    },
    unconfined: {
      note: 'It may read and search its own folder, but no keys. Anything else is denied at once.',
      limit:
        'This relies on the agent to ask, and to say truly what a tool does. Keys are known by their place and name, and what it reads goes to its model.',
    },
  },
  allow_all: {
    label: 'Allow everything',
    state: 'Never asks',
    sandboxed: {
      note: 'It does whatever it decides to within the sandbox, with nobody watching.',
      limit:
        'Outside its own copy it can change or delete any file in its folder, with no review. A web page or file that it reads could talk it into that.',
    },
    unconfined: {
      note: 'It does whatever it decides to, with nobody watching.',
      limit:
        'It can do all that you can: delete files, reach your accounts and change Routines itself. A web page or file that it reads could talk it into that.',
    },
  },
};
