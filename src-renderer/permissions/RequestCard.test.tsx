import { act, cleanup, fireEvent, render, screen } from '@testing-library/react';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import type { PermissionRequest } from '../../src-shared/agent.ts';
import { fakeProtocol } from '../../tests/window/fake-protocol.ts';
import { permissionRequests } from './records.ts';
import { RequestCard } from './RequestCard.tsx';

const REQUEST: PermissionRequest = {
  id: 'ask_1',
  botId: 'bot_1',
  messageId: 'msg_1',
  title: 'List files',
  kind: 'execute',
  input: 'ls',
  canAlways: false,
  deadline: '2027-01-05T09:00:00Z',
};

beforeEach(() => {
  vi.useFakeTimers();
  vi.stubGlobal(
    'ResizeObserver',
    class {
      observe() {}
      disconnect() {}
    },
  );
});

afterEach(() => {
  cleanup();
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

const allow = () => screen.getByText('Allow once');
const wait = () => act(() => vi.advanceTimersByTime(1000));

test('every character of a request can be seen, and markup stays text', () => {
  render(
    <RequestCard request={{ ...REQUEST, input: 'ls\u202E <b>日本</b>\r\u001B\u00A0x\u{E0041}\n\ty' }} />,
  );
  expect(screen.getByRole('figure').textContent).toBe(
    'lsU+202E <b>日本</b>U+000D U+001B U+00A0xU+E0041\n\ty',
  );
  expect(screen.queryByText('Always for this routine')).toBeNull();
});

test.each([
  [String.raw`{"command":"cd x\nrm \"y\"\u0007","force":true}`, 'forcetruecommandcd x\nrm "y"U+0007'],
  ['{"command":"rm x","command":"ls"}', '{"command":"rm x","command":"ls"}'],
  ['{"command":"cut sh…', '{"command":"cut sh…'],
])('%s is shown as fields only if that hides nothing', (input, shown) => {
  render(<RequestCard request={{ ...REQUEST, input }} />);
  expect(screen.getByRole('figure').textContent).toBe(shown);
});

test('a card takes no press when it has just appeared, been replaced, or moved under the pointer', () => {
  const answer = vi.fn(() => ({}));
  fakeProtocol({ 'permissions.answer': answer });
  const { rerender } = render(<RequestCard request={REQUEST} />);
  fireEvent.click(allow());

  wait();
  act(() => allow().focus());
  rerender(<RequestCard request={{ ...REQUEST, id: 'ask_2' }} />);
  expect(document.activeElement).toBe(document.body);
  fireEvent.click(allow());

  wait();
  act(() => permissionRequests.setState({ items: new Map() }));
  fireEvent.click(allow());

  wait();
  fireEvent.pointerMove(document.body, { clientX: 5, clientY: 5 });
  fireEvent.pointerEnter(allow(), { clientX: 5, clientY: 5 });
  fireEvent.click(allow());
  expect(answer).not.toHaveBeenCalled();

  wait();
  fireEvent.pointerEnter(allow(), { clientX: 9, clientY: 5 });
  fireEvent.click(allow());
  fireEvent.click(allow());
  expect(answer.mock.calls).toEqual([[{ id: 'ask_2', answer: 'allow_once' }]]);
});
