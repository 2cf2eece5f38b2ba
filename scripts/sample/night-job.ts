/** A made-up project, and the night's work on it. The copy and the diff are git's. */
import { makeRepository, writeFiles } from '../../tests/app/repository.ts';
import type { Actor } from './manual-core.ts';

export const NIGHT_JOB = 'Fix one bug';

const total = (body: string): string => `import type { Cart } from './cart.ts';

/** In cents. */
export function total({ items, discount }: Cart): number {
  const sum = items.reduce((cents, item) => cents + item.price * item.count, 0);
${body}
}
`;

const TESTS = `import { expect, test } from 'vitest';
import { total } from './total.ts';

test('an empty cart costs nothing', () => {
  expect(total({ items: [], discount: 0 })).toBe(0);
});
`;

const NEW_TEST = `
test('a discount gives whole cents', () => {
  expect(total({ items: [{ price: 999, count: 1 }], discount: 0.15 })).toBe(849);
});
`;

const REPORT =
  'A discount could leave a fraction of a cent: 15% off 9.99 came to **849.15** cents, which the payment service refuses. `total` now rounds, and a new test shows it.';

export function makeProject(folder: string): void {
  makeRepository(folder, {
    'src/total.ts': total('  return sum * (1 - discount);'),
    'src/total.test.ts': TESTS,
  });
}

/** The agent's first try fails the check, and its second passes. */
export function nightActor(): Actor {
  let tries = 0;
  return ({ agent, config, write }) => {
    if (!agent) {
      write(
        tries > 1 ? 'Tests  48 passed (48)\n' : 'expected 850 to be 849\nTests  1 failed | 47 passed (48)\n',
      );
      return tries > 1
        ? { status: 'done', ms: 9000 }
        : {
            status: 'failed',
            reason: 'error',
            exitCode: 1,
            detail: 'The script exited with code 1.',
            ms: 9000,
          };
    }
    tries += 1;
    if (config.kind !== 'agent' || !config.cwd) throw new Error('The night’s job has no copy.');
    writeFiles(config.cwd, {
      'src/total.ts': total(`  return Math.${tries > 1 ? 'round' : 'ceil'}(sum * (1 - discount));`),
      'src/total.test.ts': TESTS + NEW_TEST,
    });
    agent.showTool({ id: `edit-${tries}`, title: 'Edit src/total.ts', kind: 'edit', status: 'completed' });
    if (tries > 1) write(REPORT);
    agent.setUsage({ inputTokens: 21_400, outputTokens: 760, cost: 0.07, currency: 'USD' });
    return { status: 'done', ms: 52_000 };
  };
}
