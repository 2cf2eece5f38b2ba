const LONG_CHARS = 200;

function isLong(value: string): boolean {
  return value.length > LONG_CHARS || value.includes('\n');
}

/**
 * A tool's input is usually one line of JSON, in which a script or a file is hard to read. Its fields are given with
 * their text unescaped, but only when they say exactly what the line does. Long ones come last, so that a file's
 * content does not push its path out of view.
 */
export function inputFields(input: string): [name: string, value: string][] | undefined {
  try {
    const fields: unknown = JSON.parse(input);
    if (!input.startsWith('{"') || JSON.stringify(fields) !== input) return undefined;
    return Object.entries(fields as object)
      .map(([name, value]): [string, string] => [
        name,
        typeof value === 'string' ? value : JSON.stringify(value, undefined, 2),
      ])
      .sort(([, a], [, b]) => Number(isLong(a)) - Number(isLong(b)));
  } catch {
    return undefined;
  }
}
