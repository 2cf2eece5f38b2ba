import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Check } from '../../src-shared/doctor.ts';
import { messageOf } from '../../src-shared/errors.ts';
import { DEFAULT_SETTINGS } from '../../src-shared/settings.ts';
import { openZones } from '../schedule/zones.ts';
import { formatOf, parseState } from '../store/parse-state.ts';
import { readJson } from '../store/state-file.ts';
import { type State, STATE_FORMAT } from '../store/state.ts';
import { checkSetUp } from './checks.ts';

const MEND =
  'Start Routines. It sets aside what is damaged, carries on with the rest, and says what may be lost.';

/** Only reads: what is damaged is left for the next start to set aside. */
function readSaved(path: string): { state?: State; fault?: Check } {
  const problem = (detail: string, fix = MEND): { fault: Check } => ({
    fault: { title: 'Saved bots and routines', status: 'problem', detail: `${path} ${detail}.`, fix },
  });
  if (!existsSync(path)) return {};
  try {
    const data = readJson(path);
    if (formatOf(data) > STATE_FORMAT) return problem('is from a newer Routines', 'Update Routines.');
    const parsed = parseState(data);
    if (!parsed) return problem('is damaged');
    const [spoiled] = parsed.spoiled;
    return { state: parsed.state, ...(spoiled && problem(`is damaged, beginning with ${spoiled}`)) };
  } catch (error) {
    return error instanceof SyntaxError
      ? problem('is damaged')
      : problem(`cannot be read (${messageOf(error)})`, 'Make it a file that you own and can read.');
  }
}

/** The doctor for when no Routines is running on `home`, which may be just what is wrong. */
export async function offlineChecks(home: string): Promise<Check[]> {
  const { state, fault } = readSaved(join(home, 'state.json'));
  const checks = await checkSetUp({
    home,
    zones: openZones(),
    now: Date.now(),
    bots: state?.bots ?? [],
    settings: state?.settings ?? DEFAULT_SETTINGS,
  });
  return fault ? [fault, ...checks] : checks;
}
