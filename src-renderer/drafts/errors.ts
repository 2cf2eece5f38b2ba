import type { ProtocolError } from '../../src-shared/errors.ts';

/** Messages by the dotted path of their field. The one under `form` belongs to no field. */
export type FieldErrors = Partial<Record<string, string>>;

/** Gives a refusal to the nearest field that is on show, so that none is ever swallowed. */
export function placeError(error: ProtocolError | undefined, shown: string[]): FieldErrors {
  if (!error) return {};
  const path = error.field?.split('.') ?? [];
  while (path.length > 0 && !shown.includes(path.join('.'))) path.pop();
  return { [path.join('.') || 'form']: error.message };
}
