import { unwrap } from '../../src-shared/errors.ts';
import type { MethodName, Params, Result } from '../../src-shared/protocol.ts';
import type { Api } from '../api/api.ts';

/** A typed call on the owner's behalf, for the tray and the menus. Throws a `Refusal`. */
export async function ask<Name extends MethodName>(
  api: Api,
  name: Name,
  params: Params<Name>,
): Promise<Result<Name>> {
  return unwrap(await api.call(name, params, { door: 'window' })) as Result<Name>;
}
