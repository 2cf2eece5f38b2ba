import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { protocolReference, REFERENCE_PAGE } from '../../scripts/protocol-reference.ts';

test('the protocol reference is current (if not: npm run docs:protocol)', async () => {
  expect(readFileSync(REFERENCE_PAGE, 'utf8')).toBe(await protocolReference());
});
