import { act, cleanup, configure, render, screen } from '@testing-library/react';
import { userEvent } from '@testing-library/user-event';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { routineDefaults, workplaceDefaults } from '../../src-shared/routine-defaults.ts';
import { fakeProtocol } from '../../tests/window/fake-protocol.ts';
import { useDrafts } from '../drafts/drafts.ts';
import { bots, channels, routines } from '../protocol/records.ts';
import { RoutineEditor } from './RoutineEditor.tsx';

/** Only ever reached by a test that hangs. */
configure({ asyncUtilTimeout: 30_000 });

const NO_TIMES = {
  words: '',
  times: [],
  localTimes: [],
  timesIn30Days: 0,
  notes: [],
  cron: null,
  form: null,
};
const DISK_FULL = { error: { code: 'storage', message: 'The disk is full.' } } as const;
const every = (minutes: number) => ({
  schedule: { kind: 'interval', minutes } as const,
  timeZone: 'UTC',
  words: '',
});
const field = (name: string) => screen.getByRole<HTMLInputElement>('textbox', { name });
const click = (name: string | RegExp) => userEvent.click(screen.getByRole('button', { name }));

async function paste(name: string, text: string) {
  await userEvent.clear(field(name));
  await userEvent.paste(text);
}

async function openEditor(answers: Parameters<typeof fakeProtocol>[0] = {}, bot: object = {}) {
  const create = vi.fn((_draft: object) => DISK_FULL);
  const scout: any = { id: 'bot', name: 'Scout', runtime: { kind: 'agent' }, ...bot };
  fakeProtocol({
    'bots.list': ({ archived }) => ({ bots: archived ? [] : [scout] }),
    'zones.list': () => ({ zones: [] }),
    'routines.preview': () => NO_TIMES,
    'routines.create': create,
    ...answers,
  });
  onTestFinished(bots.start());
  await expect.poll(() => bots.getState().loaded).toBe(true);
  render(<RoutineEditor view={{ view: 'new-routine' }} />);
  await paste('Name', 'Watch');
  await paste('Request', 'What changed?');
  return create;
}

afterEach(() => {
  cleanup();
  useDrafts.setState({ edits: {} });
  channels.setState({ items: new Map() });
});

test('a slow reading of a phrase never undoes what was then set in the form', async () => {
  const slow = Promise.withResolvers<ReturnType<typeof every>>();
  const create = await openEditor({ 'routines.parse': () => slow.promise });
  await paste('When', 'every 5 minutes');
  await paste('Time', '7pm');
  slow.resolve(every(5));
  await click('Create routine');
  await screen.findByText('The disk is full.');
  expect(create.mock.calls).toMatchObject([[{ schedule: { kind: 'weekly', times: ['19:00'] } }]]);
});

test('saving before a phrase has been read saves that phrase, and only once', async () => {
  const slow = Promise.withResolvers<ReturnType<typeof every>>();
  const create = await openEditor({ 'routines.parse': () => slow.promise });
  await paste('When', 'every 5 minutes');
  await userEvent.keyboard('{Enter}{Enter}');
  slow.resolve(every(5));
  await screen.findByText('The disk is full.');
  expect(create.mock.calls).toMatchObject([[{ schedule: every(5).schedule }]]);
});

test('the preview of a saved interval goes on from its count, until the schedule is changed', async () => {
  const preview = vi.fn((_params: { after?: string }) => NO_TIMES);
  await openEditor({ 'routines.preview': preview });
  cleanup();
  const saved = {
    id: 'saved',
    name: 'Saved',
    prompt: 'Look',
    botId: 'bot',
    nextRunAt: '2027-01-05T09:00:00Z',
    standing: { is: 'working' },
  };
  routines.adopt({ ...routineDefaults('agent'), ...every(90), ...saved } as any);
  render(<RoutineEditor view={{ view: 'edit-routine', routineId: 'saved' }} />);
  await paste('Name', 'Renamed');
  expect(preview.mock.lastCall![0].after).toBe('2027-01-05T07:30:00.000Z');
  await paste('Every', '45');
  expect(preview.mock.lastCall![0]).not.toHaveProperty('after');
});

test('a cost cap says so where the bot reports no cost', async () => {
  await openEditor({}, { reportsCost: false });
  await click(/^More options/);
  await click(/^Limits/);
  expect(screen.getByText(/reports no cost, so a cap does nothing/).id).toBe(
    field('Most cost a day').getAttribute('aria-describedby'),
  );
});

test('folded options name what differs from their defaults', async () => {
  await openEditor();
  await click(/^More options/);
  await click(/^Failures/);
  await paste('Retries', '3');
  await click(/^More options/);
  expect(screen.getByRole('button', { name: /^More options/ }).textContent).toBe(
    'More options Retries 3 times',
  );
});

test('a channel is added over the editor without saving the routine, and then gets its results and failures', async () => {
  const channel: any = { id: 'phone', name: 'Phone', kind: 'ntfy', events: [] };
  const create = await openEditor({ 'channels.create': () => ({ channel }) });
  await click('Add a channel');
  await paste('Address', 'https://ntfy.example/topic');
  await userEvent.keyboard('{Control>}{Enter}{/Control}');
  await userEvent.click(await screen.findByRole('button', { name: 'Phone results, failures' }));
  expect(create).not.toHaveBeenCalled();
  await userEvent.click(screen.getByRole('menuitemcheckbox', { name: /^Warnings/ }));
  await userEvent.click(screen.getByRole('menuitemcheckbox', { name: /^Failures/ }));
  await userEvent.keyboard('{Escape}');
  await click('Create routine');
  expect(create.mock.calls).toMatchObject([
    [{ name: 'Watch', deliver: [{ channelId: 'phone', on: ['result', 'warning'] }] }],
  ]);
});

test('a duplicate keeps the channels and secrets, and not the ping address', async () => {
  const create = await openEditor();
  cleanup();
  const kept = { deliver: [{ channelId: 'phone', on: ['result'] }], secrets: ['GH_TOKEN'] };
  const basics = { id: 'original', name: 'Backup', prompt: 'Go', botId: 'bot', standing: { is: 'working' } };
  const pingUrl = 'https://ping.example/abc';
  routines.adopt({ ...routineDefaults('agent'), ...every(90), ...basics, ...kept, pingUrl } as any);
  render(<RoutineEditor view={{ view: 'new-routine', copyOf: 'original' }} />);
  await click('Create routine');
  expect(create.mock.calls).toMatchObject([[{ ...kept, pingUrl: null }]]);
});

test('what the chosen kind of bot refuses is not sent, and is still there if the bot is changed back', async () => {
  const create = await openEditor();
  act(() => bots.adopt({ id: 'nudge', name: 'Nudge', runtime: { kind: 'reminder' } } as any));
  await click(/^More options/);
  await click(/^Check/);
  await paste('Check command', 'npm test');
  await click(/^Agent/);
  await paste('Allow without asking', 'run: ls\n\nedit: src/**');
  for (const name of ['Nudge', 'Scout']) {
    await click(/Bot$/);
    await userEvent.click(screen.getByRole('option', { name }));
    await click('Create routine');
    await screen.findByText('The disk is full.');
  }
  expect(create.mock.calls).toMatchObject([
    [{ check: null, allow: [], workspace: 'folder' }],
    [{ check: 'npm test', allow: ['run: ls', 'edit: src/**'] }],
  ]);
  expect(create.mock.lastCall![0]).not.toHaveProperty('workspace');
});

test('a draft from before a routine had folders and a check opens, and saves with their defaults', async () => {
  const create = await openEditor();
  cleanup();
  const [draft] = Object.values(useDrafts.getState().edits) as any[];
  for (const field of Object.keys(workplaceDefaults()))
    for (const form of [draft.initial, draft.value]) delete form.options[field];
  render(<RoutineEditor view={{ view: 'new-routine' }} />);
  await click('Create routine');
  expect(create.mock.calls).toMatchObject([[{ name: 'Watch', folders: [], check: null, maxOpenChanges: 3 }]]);
});
