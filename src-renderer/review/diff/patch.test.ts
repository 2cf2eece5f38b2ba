import { expect, test } from 'vitest';
import { tokensOf } from './highlight.ts';
import { rowsOf } from './patch.ts';

const edit = (path: string, hunk: string) =>
  `diff --git a/${path} b/${path}\n--- a/${path}\n+++ b/${path}\n${hunk}`;
const linesIn = (patch: string) => rowsOf(patch).flatMap((row) => (row.kind === 'lines' ? row.changes : []));
const textOf = (token: any): string => token.value ?? token.children.map(textOf).join('');

test('every kind of file is named as git lists it, with what became of it', () => {
  const patch = String.raw`diff --git a/old name b/new name
similarity index 100%
rename from old name
rename to new name
diff --git "a/caf\303\251\t.png" "b/caf\303\251\t.png"
new file mode 100644
index 0000000..1111111
Binary files /dev/null and "b/caf\303\251\t.png" differ
diff --git a/b/run b/b/run
old mode 100644
new mode 100755
diff --git a/link b/link
new file mode 120000
--- /dev/null
+++ b/link
@@ -0,0 +1 @@
+../outside
\ No newline at end of file
diff --git a/gone b/gone
deleted file mode 100644
index e69de29..0000000
`;
  expect(rowsOf(patch).filter(({ kind }) => kind === 'file')).toMatchObject([
    { path: 'new name', notes: ['Renamed from old name'] },
    { path: 'café\t.png', notes: ['New', 'Binary, so not shown'] },
    { path: 'b/run', notes: ['Now executable'] },
    { path: 'link', notes: ['New', 'It is a link'] },
    { path: 'gone', notes: ['Deleted'] },
  ]);
});

test('lines that look like a header are lines of the file', () => {
  expect(linesIn(edit('a.sql', '@@ -7,2 +9,2 @@\n--- a/x\n+++ b/x\n diff --git a/y b/y\n'))).toMatchObject([
    { type: 'delete', content: '-- a/x', lineNumber: 7 },
    { type: 'insert', content: '++ b/x', lineNumber: 9 },
    { type: 'normal', content: 'diff --git a/y b/y', oldLineNumber: 8, newLineNumber: 10 },
  ]);
});

test('a carriage return is kept only where it is a difference', () => {
  const contents = (hunk: string) => linesIn(edit('a', hunk)).map(({ content }) => content);
  expect(contents('@@ -1 +1 @@\n-a\r\n+b\r\n')).toEqual(['a', 'b']);
  expect(contents('@@ -1 +1 @@\n-a\r\n+a\n')).toEqual(['a\r', 'a']);
});

test.each(['a.ts', 'a.md', 'a.html', 'constructor', 'Dockerfile'])(
  'highlighting %s leaves each line its own text, far down a file too',
  (path) => {
    const hunk =
      '@@ -900,4 +950,5 @@\n /* one\n-two */ let a = "<b>";\n+two */ let b = "<b>";\n+\n \n-# x\n+# y\n';
    const row = rowsOf(edit(path, hunk)).find(({ kind }) => kind === 'lines') as any;
    const tokens = tokensOf(row.stretch);
    const texts = (lines: any[]) => lines.map((line) => line.map(textOf).join(''));
    expect(texts(tokens.old.slice(899))).toEqual(['/* one', 'two */ let a = "<b>";', '', '# x']);
    expect(texts(tokens.new.slice(949))).toEqual(['/* one', 'two */ let b = "<b>";', '', '', '# y']);
  },
);
