import './permissions.css';
import type { ReactNode } from 'react';

/** What shows as nothing or as a plain space, or reorders its neighbours. Tabs and line feeds are seen for what they are. */
const HIDDEN = /((?:(?![\t\n ])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])+)/u;

function codesOf(characters: string): string {
  return Array.from(characters, (character) => {
    const code = character.codePointAt(0) ?? 0;
    return `U+${code.toString(16).toUpperCase().padStart(4, '0')}`;
  }).join(' ');
}

/** Text that is to be judged: every character of it can be seen. */
export function Exact({ text }: { text: string }): ReactNode {
  return text.split(HIDDEN).map((piece, index) =>
    index % 2 === 0 ? (
      piece
    ) : (
      <mark key={index} className="hidden-characters" title="Characters that would not be seen">
        {codesOf(piece)}
      </mark>
    ),
  );
}
