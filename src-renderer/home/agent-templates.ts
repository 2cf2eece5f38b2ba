import { BookCheck, Bug, FlaskConical } from 'lucide-react';
import { WEEKDAYS } from '../../src-shared/calendar-text.ts';
import type { Template } from './templates.ts';

export type AgentTemplate = Omit<Template, 'kind'>;

const MANNERS =
  'Keep the change small enough to review in five minutes, and follow the conventions of the project. Say what you changed and why. If nothing is worth changing, change nothing.';

function nightly(time: string): Pick<Template, 'when' | 'schedule'> {
  return {
    when: `Nightly at ${time}`,
    schedule: { kind: 'weekly', days: [...WEEKDAYS], times: [`0${time}`] },
  };
}

export const AGENT_TEMPLATES: AgentTemplate[] = [
  {
    name: 'Fix one bug',
    icon: Bug,
    does: 'Mends a failing test, or a small bug that it can prove.',
    prompt: `If a test fails, mend its cause. Otherwise find one small, real bug, show it with a test, and fix it. ${MANNERS}`,
    ...nightly('2:00'),
  },
  {
    name: 'Add a missing test',
    icon: FlaskConical,
    does: 'Tests something important that nothing covers yet.',
    prompt: `Find one important behaviour that no test covers, preferably in code that changed lately, and add a test for it. Change nothing but tests. ${MANNERS}`,
    ...nightly('3:00'),
  },
  {
    name: 'Keep the docs true',
    icon: BookCheck,
    does: 'Corrects what the code no longer bears out.',
    prompt: `Compare the README and the docs with the code, starting from the latest commits, and correct what is no longer true. Change nothing but documentation. ${MANNERS}`,
    ...nightly('4:00'),
  },
];
