import type { ReactNode } from 'react';
import type { RuntimeKind } from '../../src-shared/bot.ts';
import { Disclosure } from '../design/Disclosure.tsx';
import {
  Alerts,
  Dates,
  Failures,
  Gate,
  type GroupProps,
  Lateness,
  Limits,
  Secrets,
} from './option-groups.tsx';
import { optionWords } from './option-words.ts';
import { type EditedOptions, readOptions } from './options-form.ts';
import { Agent, Check, freshBecause } from './work-groups.tsx';
import { fitted } from './workplace-form.ts';

interface Group {
  title: string;
  /** What its defaults come to. */
  usual: string;
  Fields: (props: GroupProps) => ReactNode;
  options: (keyof EditedOptions)[];
  /** By default it is for every kind of bot. */
  kinds?: RuntimeKind[];
}

const GROUPS: Group[] = [
  {
    title: 'Check',
    usual: 'None. A command can decide whether the work is good',
    Fields: Check,
    options: ['check', 'checkRetries'],
    kinds: ['agent', 'shell'],
  },
  {
    title: 'Agent',
    usual: 'The bot’s model and context, and no rules',
    Fields: Agent,
    options: ['model', 'context', 'allow'],
    kinds: ['agent'],
  },
  {
    title: 'Dates',
    usual: 'No start, end or dates to skip',
    Fields: Dates,
    options: ['startDate', 'endDate', 'skipDates'],
  },
  {
    title: 'Missed times',
    usual: 'Catches up once, and never overlaps',
    Fields: Lateness,
    options: ['missed', 'maxLateMinutes', 'overlap'],
  },
  {
    title: 'Gate',
    usual: 'None. A command can decide whether it runs',
    Fields: Gate,
    options: ['gate', 'gateTimeoutSeconds'],
  },
  {
    title: 'Limits',
    usual: 'Time limit 1 hour',
    Fields: Limits,
    options: ['timeoutSeconds', 'maxRunsPerDay', 'maxCostPerDay', 'leaveRunning'],
  },
  {
    title: 'Failures',
    usual: 'No retries, and it stays on',
    Fields: Failures,
    options: ['retries', 'retryDelaySeconds', 'turnOffAfterFailures'],
  },
  {
    title: 'Notifications',
    usual: 'As usual for this kind of bot',
    Fields: Alerts,
    options: ['notify', 'warnAfterMinutes', 'pingUrl'],
  },
  { title: 'Secrets', usual: 'None beyond its bot’s', Fields: Secrets, options: ['secrets'] },
];

/** The paths under which it can show an error. */
export const OPTION_FIELDS = GROUPS.flatMap(({ options }) => options);

interface Props extends GroupProps {
  /** The field that the last attempt to save was refused for. */
  refused: string | undefined;
}

export function MoreOptions({ refused, ...props }: Props): ReactNode {
  const kind = props.bot?.runtime.kind ?? 'shell';
  const groups = GROUPS.filter(({ kinds }) => kinds?.includes(kind) ?? true);
  const context = freshBecause(props) ? 'fresh' : props.form.context;
  const words = optionWords(fitted({ ...readOptions(props.form), context }, kind), kind);
  const summaryOf = ({ options }: Group): string[] => options.flatMap((option) => words[option] || []);
  const atFault = groups.find(({ options }) => options.some((option) => option === refused));
  return (
    <Disclosure
      title="More options"
      summary={
        groups.flatMap(summaryOf).join(' · ') ||
        `${kind === 'reminder' ? 'Dates' : 'Check, dates'}, missed times, limits, retries, notifications, secrets`
      }
      needsAttention={!!atFault}
    >
      <div className="option-groups">
        {groups.map((group) => (
          <Disclosure
            key={group.title}
            title={group.title}
            summary={summaryOf(group).join(' · ') || group.usual}
            needsAttention={group === atFault}
          >
            <group.Fields {...props} />
          </Disclosure>
        ))}
      </div>
    </Disclosure>
  );
}
