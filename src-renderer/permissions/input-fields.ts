/**
 * A tool's input is usually one line of JSON, in which a script or a file is hard to read. Its fields are given with
 * their text unescaped, but only when they say exactly what the line does.
 */
export function inputFields(input: string): [name: string, value: string][] | undefined {
  try {
    const fields: unknown = JSON.parse(input);
    if (!input.startsWith('{"') || JSON.stringify(fields) !== input) return undefined;
    return Object.entries(fields as object).map(([name, value]) => [
      name,
      typeof value === 'string' ? value : JSON.stringify(value, undefined, 2),
    ]);
  } catch {
    return undefined;
  }
}
