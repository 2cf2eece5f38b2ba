import { expect, test } from 'vitest';
import { deliver, numberedLines, result } from '../../../tests/support/posts.ts';
import { startMailServer } from '../../../tests/support/real-servers.ts';

function mailTo({ port }: { port: number }, to = 'owner@example.com', login = '') {
  return {
    kind: 'email',
    smtpUrl: `smtp://${login}127.0.0.1:${port}`,
    from: 'Routines <r@example.com>',
    to,
  } as const;
}

test('a result is one mail, as HTML and as text, that loads nothing and gains no header', async ({
  skip,
}) => {
  await using server = await startMailServer(skip);
  const text = `# Café\n\n| a | b |\n|---|---|\n| **1** | 2 |\n\n.\n\n![chart](https://example.com/c.png) <img src="https://example.com/t.gif"> [x](javascript:alert(1))\n\n${numberedLines(500)}`;
  const post = result(text, 'markdown', {
    title: '“Brief” 😀\r\nBcc: other@example.com',
    lead: '<b>Late</b>',
  });
  expect(await deliver(mailTo(server), post)).toEqual({ sent: true, words: 'It answered 250 OK queued.' });
  const [mail] = await server.mails();
  expect(mail).toMatchObject({
    recipients: ['owner@example.com'],
    text: `<b>Late</b>\n\n${text}\n`,
    files: [],
  });
  expect(mail!.headers).toMatchObject({
    subject: '“Brief” 😀 Bcc: other@example.com',
    'auto-submitted': 'auto-generated',
  });
  expect(mail!.headers.bcc).toBeUndefined();
  for (const html of [
    '<h1>Café</h1>',
    '<td><strong>1</strong></td>',
    '<a href="https://example.com/c.png">chart</a>',
    'Line 500',
  ])
    expect(mail!.html).toContain(html);
  expect(mail!.html).not.toMatch(/<img|<b>|href="javascript/);
});

test('a script’s output and a reminder stay text', async ({ skip }) => {
  await using server = await startMailServer(skip);
  for (const as of ['terminal', 'plain'] as const) await deliver(mailTo(server), result('</pre>\n**a**', as));
  const [script, reminder] = await server.mails(2);
  expect(script!.html).toContain('<pre>\n&lt;/pre&gt;\n**a**</pre>');
  expect(reminder!.html).toContain('&lt;/pre&gt;<br>**a**</p>');
});

test('a long result is attached exactly, in mails that a default Postfix would take', async ({ skip }) => {
  await using server = await startMailServer(skip);
  const text = '漢字\r\n.\n'.repeat(750_000);
  expect(await deliver(mailTo(server), result(text, 'terminal'))).toEqual({
    sent: true,
    words: 'It answered 250 OK queued.',
  });
  const mails = await server.mails(2);
  expect(mails.map(({ headers }) => headers.subject)).toEqual(['Brief (1/2)', 'Brief (2/2)']);
  expect(mails[0]!.text).toMatch(/^漢字\n.*The whole result is attached, in 2 files/s);
  expect(mails.map(({ files }) => files[0]!.content).join('') === text).toBe(true);
});

test('4xx is tried again, 5xx is not, and a mail that only some got is no success', async ({ skip }) => {
  await using server = await startMailServer(skip);
  const answer = (to: string) => deliver(mailTo(server, to), result('a', 'plain'));
  expect(await answer('later@example.com')).toEqual({
    sent: false,
    isFinal: false,
    words: 'It answered 451 4.7.1 Try again later.',
  });
  expect(await answer('nobody@example.com')).toEqual({
    sent: false,
    isFinal: true,
    words: 'It answered 550 5.1.1 No such user.',
  });
  expect(await answer('owner@example.com, nobody@example.com')).toEqual({
    sent: false,
    isFinal: true,
    words: 'It answered 550 5.1.1 No such user for nobody@example.com. Only owner@example.com got it.',
  });
  expect(await answer('')).toMatchObject({ sent: false, isFinal: true });
});

test('a password works as it is or escaped, and a wrong or missing one gets the fix', async ({ skip }) => {
  const password = 'a/b?c#d@e:f';
  await using server = await startMailServer(skip, { password });
  const answer = (login: string) => deliver(mailTo(server, undefined, login), result('a', 'plain'));
  expect(await answer(`me@example.com:${password}@`)).toMatchObject({ sent: true });
  expect(await answer(`me:${encodeURIComponent(password)}@`)).toMatchObject({ sent: true });
  expect(await answer('me:not/it@')).toMatchObject({
    isFinal: true,
    words: expect.stringMatching(/535 .* app password/),
  });
  expect(await answer('')).toMatchObject({
    isFinal: true,
    words: expect.stringMatching(/530 .* Give a user/),
  });
});
