import type { RuntimeKind } from '../../src-shared/bot.ts';
import { excerpt } from '../../src-shared/shortened.ts';
import { counted } from '../text/counted.ts';
import { nameWithoutSecret, numberRepeats } from '../text/default-name.ts';

const LIST_CHARS = 300;

/** The routines whose names hold a secret, each with a name that does not, and what to tell the owner of them. */
export function renamedForSecrets<Routine extends { name: string; prompt: string }>(
  routines: readonly Routine[],
  kindOf: (routine: Routine) => RuntimeKind,
): { renamed: Routine[]; notice: { summary: string; body: string } } {
  const numbered = numberRepeats(routines.map(({ name }) => name));
  const renamed = routines.flatMap((routine) => {
    const name = nameWithoutSecret(routine, kindOf(routine));
    return [routine.name, routine.name.replace(/ \(\d+\)$/, '')].includes(name)
      ? []
      : { ...routine, name: numbered(name) };
  });
  const names = excerpt(renamed.map(({ name }) => `“${name}”`).join(', '), LIST_CHARS);
  return {
    renamed,
    notice: {
      summary: `${counted(renamed.length, 'routine')} renamed to keep a secret`,
      body: `Now named ${names}. The old name held what looks like a secret, and may be in the log, in earlier exports and calendars, and with your webhook. Consider changing that secret.`,
    },
  };
}
