import { styleText } from 'node:util';
import { spelledOut } from '../terminal/print.ts';
import type { Tone } from '../terminal/table.ts';

const TONES: Record<string, Tone | undefined> = { '+': 'green', '-': 'red', '@': 'dim' };

/** Control codes are shown and not removed, since what they enclose is part of what would be accepted. */
export function patchForTerminal(patch: string): string {
  let isHeading = false;
  const lines = spelledOut(patch)
    .split('\n')
    .map((line) => {
      isHeading = line.startsWith('diff --git ') || (isHeading && !line.startsWith('@@'));
      const tone = isHeading ? 'bold' : TONES[line.charAt(0)];
      return tone && line ? styleText(tone, line) : line;
    });
  return lines.join('\n');
}
