import { cleanup, configure, render, screen } from '@testing-library/react';
import { userEvent } from '@testing-library/user-event';
import { afterEach, expect, test, vi } from 'vitest';
import type { KeychainReport, Secret } from '../../src-shared/secret.ts';
import { fakeProtocol } from '../../tests/window/fake-protocol.ts';
import { routines } from '../protocol/records.ts';
import { Secrets } from './Secrets.tsx';

configure({ asyncUtilTimeout: 30_000 });
afterEach(cleanup);

const WORK: Secret = {
  name: 'WORK',
  variable: 'GH_TOKEN',
  keptIn: 'keychain',
  tooShortToMask: true,
  updatedAt: '2027-01-05T09:00:00Z',
  botIds: [],
  routineIds: ['backup'],
};
const click = (name: string) => userEvent.click(screen.getByRole('button', { name }));

async function open(is: KeychainReport['is'] = 'ready') {
  const keychain = { is, detail: '', file: '/data/secrets.json', valuesInFile: 0 };
  const set = vi.fn((_params: object) => ({ secret: WORK }));
  fakeProtocol({
    'secrets.list': () => ({ secrets: [WORK], keychain: { ...keychain } }),
    'secrets.set': set,
  });
  routines.adopt({ id: 'backup', name: 'Backup', secrets: ['WORK', 'RESTIC_PASSWORD'] } as any);
  routines.adopt({ id: 'old', name: 'Old', archived: true, secrets: ['FORGOTTEN'] } as any);
  render(<Secrets />);
  await screen.findByText('WORK');
  return { set, keychain };
}

test('the list has what is missing first, and says who uses each secret', async () => {
  await open();
  expect(screen.getAllByRole('article').map((row) => row.textContent)).toEqual([
    expect.stringMatching(/^RESTIC_PASSWORD.*Not set.*“Backup”/),
    expect.stringMatching(/^WORK as GH_TOKEN.*In the keychain.*“Backup”.*Too short to be masked/),
  ]);
  await click('Delete WORK');
  expect(screen.getByRole('alertdialog').textContent).toContain('listed by “Backup”');
});

test.each([
  ['a-token\n', 'a-token'],
  [' with spaces ', ' with spaces '],
  ['{\n  "key": "value"\n}\n', '{\n  "key": "value"\n}\n'],
])('%j is pasted, and Enter saves %j', async (pasted, value) => {
  const { set } = await open();
  await click('Set it');
  await userEvent.paste(pasted);
  await userEvent.keyboard('{Enter}');
  expect(set.mock.calls).toMatchObject([[{ name: 'RESTIC_PASSWORD', value }]]);
});

test('a name that is taken warns before it replaces, and its variable stays', async () => {
  const { set } = await open();
  await click('New secret');
  await userEvent.paste('WORK ');
  screen.getByText(/WORK is set already/);
  await userEvent.click(screen.getByText('A command that prints it'));
  await userEvent.type(screen.getByLabelText('Command'), 'pass gh');
  await click('Replace secret');
  expect(set.mock.calls).toEqual([[{ name: 'WORK', command: 'pass gh', variable: 'GH_TOKEN' }]]);
});

test('a locked keychain is said so until a check finds otherwise, and with none the file is named', async () => {
  const { keychain } = await open('locked');
  screen.getByText('The keychain is locked');
  keychain.is = 'none';
  await click('Check again');
  await screen.findByText('There is no keychain');
  screen.getByText('/data/secrets.json');
});
