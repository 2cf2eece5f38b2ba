import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Check } from '../../src-shared/doctor.ts';
import { messageOf } from '../../src-shared/errors.ts';
import { DEFAULT_SETTINGS } from '../../src-shared/settings.ts';
import { openZones } from '../schedule/zones.ts';
import { checkSetUp } from './checks.ts';
import { STATE_FILE } from '../store/files.ts';
import { FORMAT } from '../store/shapes.ts';
import { formatOf, parseState, readJson, type State } from '../store/state-file.ts';
import { parseOlderState } from '../store/upgrade/format-1.ts';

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
    if (formatOf(data) > FORMAT) return problem('is from a newer Routines', 'Update Routines.');
    const parsed = parseState(data) ?? parseOlderState(data);
    if (!parsed) return problem('is damaged');
    const [spoiled] = parsed.spoiled;
    return { state: parsed.state, ...(spoiled && problem(`is damaged, beginning with ${spoiled}`)) };
  } catch (error) {
    return problem(`cannot be read (${messageOf(error)})`, 'Make it a file that you own and can read.');
  }
}

/** The doctor for when no Routines is running on `home`, which may be just what is wrong. */
export async function offlineChecks(home: string): Promise<Check[]> {
  const { state, fault } = readSaved(join(home, STATE_FILE));
  const checks = await checkSetUp({
    home,
    zones: openZones(),
    now: Date.now(),
    bots: state?.bots ?? [],
    settings: state?.settings ?? DEFAULT_SETTINGS,
  });
  return fault ? [fault, ...checks] : checks;
}
