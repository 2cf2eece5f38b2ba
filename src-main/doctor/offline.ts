import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Check } from '../../src-shared/doctor.ts';
import { messageOf, Refusal } from '../../src-shared/errors.ts';
import { openKeychain } from '../host/keychain.ts';
import { readSecretFile, SECRET_FILE } from '../store/secret-file.ts';
import { openZones } from '../schedule/zones.ts';
import { checkSetUp } from './checks.ts';
import { readHead, STATE_FILE } from '../store/files.ts';
import { EMPTY_STATE, parseState, readJson, type State } from '../store/state-file.ts';
import { parseOlderState } from '../store/upgrade/format-1.ts';
import { requireKnownFormats } from '../store/upgrade/upgrade.ts';

const MEND =
  'Start Routines. It sets aside what is damaged, carries on with the rest, and says what may be lost.';

/** From SQLite's header, since opening the file would write beside it. */
function formatInHeader(path: string): number | undefined {
  const head = readHead(path);
  return head?.toString().startsWith('SQLite format 3') ? head.readInt32BE(60) : undefined;
}

/** Only reads: what is damaged is left for the next start to set aside. */
function readSaved(home: string): { state?: State; fault?: Check } {
  const [title, path] = ['Saved bots and routines', join(home, STATE_FILE)];
  const problem = (detail: string, fix = MEND): { fault: Check } => ({
    fault: { title, status: 'problem', detail: `${path} ${detail}.`, fix },
  });
  try {
    requireKnownFormats(home, formatInHeader);
    if (!existsSync(path)) return {};
    const data = readJson(path);
    const parsed = parseState(data) ?? parseOlderState(data);
    if (!parsed) return problem('is damaged');
    const [spoiled] = parsed.spoiled;
    return { state: parsed.state, ...(spoiled && problem(`is damaged, beginning with ${spoiled}`)) };
  } catch (error) {
    if (error instanceof Refusal)
      return {
        fault: {
          title,
          status: 'problem',
          detail: 'Routines will not start on these files.',
          fix: error.message,
        },
      };
    return problem(`cannot be read (${messageOf(error)})`, 'Make it a file that you own and can read.');
  }
}

/** The doctor for when no Routines is running on `home`, which may be just what is wrong. */
export async function offlineChecks(home: string): Promise<Check[]> {
  const { state = EMPTY_STATE, fault } = readSaved(home);
  const file = join(home, SECRET_FILE);
  const valuesInFile = Object.keys(readSecretFile(file) ?? {}).length;
  const checks = await checkSetUp({
    home,
    zones: openZones(),
    now: Date.now(),
    state,
    keychain: { ...(await openKeychain(process.env).state()), file, valuesInFile },
  });
  return fault ? [fault, ...checks] : checks;
}
