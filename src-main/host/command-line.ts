import { quoted } from '../../src-shared/secrets/quoting.ts';

function wordFor(text: string): string {
  if (/^[\w./:-]+$/.test(text)) return text;
  // PowerShell also ends a quotation at a typographic mark.
  return process.platform === 'win32' ? `'${text.replaceAll(/['‘’‚‛]/g, '$&$&')}'` : quoted(text);
}

/** A command that the owner can paste into a shell, whoever chose its words. */
export function commandLine(...words: string[]): string {
  return words.map(wordFor).join(' ');
}
