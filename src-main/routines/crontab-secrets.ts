import { CRONTAB_MARK } from '../../src-shared/secrets/looks.ts';
import { placesIn, unquoted } from '../../src-shared/secrets/quoting.ts';
import { isSecretVariable } from '../../src-shared/secrets/variables.ts';
import { keepAsSecret, variablesSetBy } from '../secrets/secrets.ts';
import type { StoredRoutine } from '../store/shapes.ts';
import type { Commit } from '../store/store.ts';
import { keptAsSecretLine } from './left-out-secrets.ts';

const VARIABLE_LINE = new RegExp(String.raw`^export (\w+)=('(?:[^'\n]|'\\'')*') ${CRONTAB_MARK}$`, 'gm');

function moveSecretsOf(commit: Commit, routine: StoredRoutine): void {
  const { prompt: script, secrets: listed } = routine;
  const placeAt = placesIn(script);
  const provided = variablesSetBy(commit, listed);
  const secrets = [...listed];
  const prompt = script.replaceAll(VARIABLE_LINE, (line, name: string, word: string, index: number) => {
    // A script that was edited since may give the variable another value first, or hold the line as data.
    const isSetBefore = provided.has(name) || script.search(new RegExp(`\\b${name}=`)) < index;
    if (isSetBefore || !placeAt(index).isCertain || !isSecretVariable(name, unquoted(word))) return line;
    secrets.push(keepAsSecret(commit, name, unquoted(word)));
    return keptAsSecretLine(name);
  });
  if (prompt !== script) commit.routines.put({ ...routine, prompt, secrets });
}

/** At a start: a crontab's secret variables that stand in a script become secrets that its routine lists. */
export function moveCrontabSecrets(commit: Commit): void {
  // Every job of a crontab repeats the same few lines.
  const judged = new Map<string, boolean>();
  const isSecret = ([line, name = '', word = '']: RegExpExecArray): boolean => {
    if (!judged.has(line)) judged.set(line, isSecretVariable(name, unquoted(word)));
    return judged.get(line) === true;
  };
  for (const routine of commit.routines.all()) {
    const { id, botId, prompt } = routine;
    if (!prompt.includes(CRONTAB_MARK) || commit.bots.get(botId)?.runtime.kind !== 'shell') continue;
    if (prompt.matchAll(VARIABLE_LINE).some(isSecret))
      commit.contain(id, () => moveSecretsOf(commit, routine));
  }
}
