export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`;
}

export const CLEARING = '\nPut "no-" before an option to turn it off or remove its value.';
