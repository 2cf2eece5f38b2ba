import { expect, test } from 'vitest';
import { causeOf, ownErrorIn } from './causes.ts';

test.each([
  ['429 Rate limit exceeded for this API key', 'usage_limit'],
  ['exceeded retry limit, last status: 429', 'usage_limit'],
  ['You’ve hit your weekly limit · run /login to switch', 'usage_limit'],
  ['prompt is too long: 401,234 tokens', 'context_full'],
  ['{"code":"context_length_exceeded"}', 'context_full'],
  ['API Error: 401', 'signed_out'],
  ['Not logged in · Please run /login', 'signed_out'],
  ['API key not valid. Please pass a valid API key.', 'signed_out'],
  ['API Error: 529 Overloaded', 'outage'],
  ['could not read src/authentication/login.ts', undefined],
  ['could not read C:\\app\\rate-limit\\unauthorized.ts', undefined],
  ['could not read quota.ts', undefined],
  ['syntax error on line 401', undefined],
  ['Error: 401,234 rows are too many', undefined],
  ['Disk quota exceeded', undefined],
  ['This API key may not use that model', undefined],
])('the cause of %j is %s', (text, cause) => {
  expect(causeOf(text, -32_603)).toBe(cause);
});

test('its words outweigh the code for signing in, which is also the code for any error of a server', () => {
  expect([causeOf('Rate limit exceeded', -32_000), causeOf('No', -32_000)]).toEqual([
    'usage_limit',
    'signed_out',
  ]);
});

test.each([
  ["You've hit your limit · resets 3pm (Europe/Berlin)", true, 'usage_limit'],
  ['You’ve hit your usage limit. Upgrade to Pro, or try again in 2 days.', false, 'usage_limit'],
  ['Claude AI usage limit reached|1798538860', false, 'usage_limit'],
  ['Claude usage limit reached. Your limit will reset at 3pm.', false, 'usage_limit'],
  ['5-hour limit reached ∙ resets 3am', true, 'usage_limit'],
  ['Credit balance is too low', false, 'usage_limit'],
  ['API Error: 429 Slow down', false, 'usage_limit'],
  ['Invalid API key · Please run /login', true, 'signed_out'],
  ['Not logged in · Please run /login', false, 'signed_out'],
  ['Please sign in to continue.', false, 'signed_out'],
  ['Prompt is too long', true, 'context_full'],
  ['Rate limit exceeded 14 times in last night’s log.', false, undefined],
  ['Quota exceeded: /home is at 101%.', false, undefined],
  ['You’ve hit your grocery limit. It resets on Monday.', false, undefined],
  ['The API said “You’ve hit your limit”.', false, undefined],
  ['Rate limit exceeded. It resets at noon.', true, undefined],
  ['Not logged in: ann, bob', false, undefined],
])('the reply %j (after tools: %s) is its own error: %s', (said, usedTools, cause) => {
  expect(ownErrorIn(said, usedTools)).toEqual(cause && { cause });
});
