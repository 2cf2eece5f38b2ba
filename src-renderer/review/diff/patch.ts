/** Turns a patch into the rows of a list, each small enough to be drawn within a frame. */
import { parsePatch, type StructuredPatch, type StructuredPatchHunk } from 'diff';
import type { ChangeData } from 'react-diff-view';
import { counted } from '../../time/format.ts';

const ROW_LINES = 10;
/** Highlighted together, so that a comment or a string keeps its colour from row to row. */
const STRETCH_LINES = 10 * ROW_LINES;
/** A minified file is one line, which takes seconds to lay out. */
const LINE_CHARS = 5000;

const MODES: Record<string, string> = {
  '100755': 'executable',
  '120000': 'a link',
  '160000': 'a submodule',
};

export interface Stretch {
  path: string;
  changes: ChangeData[];
}

export type Row =
  | { kind: 'file'; path: string; notes: string[] }
  | { kind: 'note'; text: string }
  | { kind: 'lines'; changes: ChangeData[]; stretch: Stretch };

function inParts<Item>(items: Item[], size: number): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) =>
    items.slice(at * size, (at + 1) * size),
  );
}

function bare(name = ''): string {
  return name.replace(/^[ab]\//, '');
}

function notesOf(file: StructuredPatch): string[] {
  const { isCreate, isDelete, isRename, isBinary, oldMode = '', newMode = '' } = file;
  const notes = [
    isCreate && 'New',
    isDelete && 'Deleted',
    isRename && `Renamed from ${bare(file.oldFileName)}`,
    isBinary && 'Binary, so not shown',
    newMode !== oldMode && MODES[newMode] && `${isCreate ? 'It is' : 'Now'} ${MODES[newMode]}`,
    newMode && newMode !== oldMode && MODES[oldMode] && `No longer ${MODES[oldMode]}`,
  ];
  return notes.filter((note): note is string => !!note);
}

function shown(text: string): string {
  const rest = text.length - LINE_CHARS;
  return rest > 0 ? `${text.slice(0, LINE_CHARS).toWellFormed()} … and ${counted(rest, 'character')}` : text;
}

function hunkRows(path: string, { oldStart, newStart, lines }: StructuredPatchHunk): Row[] {
  // A carriage return is worth showing only where some lines have one and others do not.
  const isCrlf = lines.every((line) => line.endsWith('\r') || line.startsWith('\\'));
  const rows: Row[] = [];
  let [before, after] = [oldStart, newStart];
  let changes: ChangeData[] = [];
  function flush(): void {
    for (const part of inParts(changes, STRETCH_LINES)) {
      const stretch = { path, changes: part };
      for (const few of inParts(part, ROW_LINES)) rows.push({ kind: 'lines', changes: few, stretch });
    }
    changes = [];
  }
  for (const line of lines) {
    const content = shown(line.slice(1, isCrlf ? -1 : undefined));
    if (line.startsWith('+')) changes.push({ type: 'insert', isInsert: true, content, lineNumber: after++ });
    else if (line.startsWith('-'))
      changes.push({ type: 'delete', isDelete: true, content, lineNumber: before++ });
    else if (line.startsWith('\\')) {
      flush();
      rows.push({ kind: 'note', text: 'No line end after this line' });
    } else
      changes.push({
        type: 'normal',
        isNormal: true,
        content,
        oldLineNumber: before++,
        newLineNumber: after++,
      });
  }
  flush();
  return rows;
}

export function rowsOf(patch: string): Row[] {
  return parsePatch(patch)
    .filter(({ isGit }) => isGit)
    .flatMap((file): Row[] => {
      const path = bare(file.isDelete ? file.oldFileName : file.newFileName);
      const hunks = file.hunks.flatMap((hunk, index): Row[] => {
        const last = file.hunks[index - 1];
        const between = hunk.oldStart - (last ? last.oldStart + last.oldLines : 1);
        const gap = { kind: 'note', text: counted(between, 'unchanged line') } as const;
        return [...(between > 0 ? [gap] : []), ...hunkRows(path, hunk)];
      });
      return [{ kind: 'file', path, notes: notesOf(file) }, ...hunks];
    });
}
