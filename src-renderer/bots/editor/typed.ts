const ARGUMENT = /(?:"[^"]*"|'[^']*'|[^\s"'])+/g;
const QUOTED = /"([^"]*)"|'([^']*)'/g;

/** Spaces part arguments and quotes join them. A backslash is itself, as in a Windows path. Undefined for an open quote. */
export function splitArguments(line: string): string[] | undefined {
  if (line.replaceAll(ARGUMENT, '').trim() !== '') return undefined;
  return (line.match(ARGUMENT) ?? []).map((argument) => argument.replaceAll(QUOTED, '$1$2'));
}

export function joinArguments(args: string[]): string {
  const quoted = (argument: string): string =>
    argument.includes('"') ? `'${argument.replaceAll("'", `'"'"'`)}'` : `"${argument}"`;
  return args.map((argument) => (/^[^\s"']+$/.test(argument) ? argument : quoted(argument))).join(' ');
}

/** `100,000`, `100 000`, `100.000` or `100k`. Null when empty, NaN when it is no whole number. */
export function readCount(typed: string): number | null {
  const text = typed.normalize('NFKC').trim();
  if (text === '') return null;
  if (/^\d+ ?k$/i.test(text)) return Number.parseInt(text) * 1000;
  return /^(\d+|\d{1,3}([,. ]\d{3})+)$/.test(text) ? Number(text.replaceAll(/\D/g, '')) : NaN;
}

/** `2.5`, `2,50` or `$2.50`. Null when empty, NaN when it is no number, or could be two, as `1,000` could. */
export function readAmount(typed: string): number | null {
  if (typed.trim() === '') return null;
  const text = typed
    .normalize('NFKC')
    .replaceAll(/\p{Sc}/gu, '')
    .trim();
  return /^(\d+|\d*\.\d+|\d+,\d\d?)$/.test(text) ? Number(text.replace(',', '.')) : NaN;
}
