import { type ChangeData, type HunkData, type HunkTokens, markEdits, tokenize } from 'react-diff-view';
import { refractor } from 'refractor';
import docker from 'refractor/docker';
import jsx from 'refractor/jsx';
import powershell from 'refractor/powershell';
import toml from 'refractor/toml';
import tsx from 'refractor/tsx';
import type { Stretch } from './patch.ts';

/** Some grammars take very long over a long line, so a stretch that has one stays plain. */
const HIGHLIGHTED_CHARS = 500;
/** More lines than this in a row are a rewrite, in which marked words are noise. */
const COMPARED_LINES = 12;

const LANGUAGES = new Map(
  Object.entries({
    bash: 'zsh',
    c: 'h',
    cpp: 'cc cxx hpp',
    javascript: 'cjs mjs',
    json: 'jsonc',
    markup: 'htm svelte vue',
    perl: 'pl',
    powershell: 'ps1',
    rust: 'rs',
    typescript: 'cts mts',
  }).flatMap(([language, endings]) => endings.split(' ').map((ending) => [ending, language])),
);

for (const syntax of [docker, jsx, powershell, toml, tsx]) refractor.register(syntax);

// The diff view was written for a refractor that gave the children without their root.
const highlighter = {
  highlight: (text: string, language: string) => refractor.highlight(text, language).children,
};

const known = new WeakMap<Stretch, HunkTokens>();

export function hunkOf(changes: ChangeData[]): HunkData {
  return { content: '', oldStart: 1, oldLines: 0, newStart: 1, newLines: 0, changes };
}

function languageOf(path: string): string {
  const ending = path.toLowerCase().split(/[./]/).at(-1) ?? '';
  const language = LANGUAGES.get(ending) ?? ending;
  return refractor.listLanguages().includes(language) ? language : 'plain';
}

/** The library pads with an empty line for each one above the first, so it is given lines that count from 1. */
function highlighted({ path, changes }: Stretch): HunkTokens {
  const numbers = { old: [] as number[], new: [] as number[] };
  const fromOne = changes.map((change): ChangeData =>
    change.type === 'normal'
      ? {
          ...change,
          oldLineNumber: numbers.old.push(change.oldLineNumber),
          newLineNumber: numbers.new.push(change.newLineNumber),
        }
      : { ...change, lineNumber: numbers[change.type === 'insert' ? 'new' : 'old'].push(change.lineNumber) },
  );
  const runs: ChangeData[][] = [[]];
  for (const change of fromOne)
    if (change.type === 'normal') runs.push([]);
    else runs.at(-1)?.push(change);
  const edits = runs.filter((run) => run.length <= COMPARED_LINES && run[0]?.type !== run.at(-1)?.type);
  const isPlain = changes.some(({ content }) => content.length > HIGHLIGHTED_CHARS);
  const tokens = tokenize([hunkOf(fromOne)], {
    highlight: true,
    refractor: highlighter as never,
    language: isPlain ? 'plain' : languageOf(path),
    enhancers: isPlain ? [] : [markEdits(edits.map(hunkOf))],
  });
  const placed: HunkTokens = { old: [], new: [] };
  for (const side of ['old', 'new'] as const)
    for (const [index, line] of numbers[side].entries()) placed[side][line - 1] = tokens[side][index] ?? [];
  return placed;
}

export function tokensOf(stretch: Stretch): HunkTokens {
  const tokens = known.get(stretch) ?? highlighted(stretch);
  known.set(stretch, tokens);
  return tokens;
}
