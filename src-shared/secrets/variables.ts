import { findSecrets } from './find.ts';
import { isHarmless, isJumble, looksLikePassword, namesSecret } from './looks.ts';

/** A shorter jumble is as often a host's or a build's name, which output should go on showing. */
const SECRET_JUMBLE_CHARS = 24;

export function secretsWithin(text: string): string[] {
  return findSecrets(text).map(({ start, end }) => text.slice(start, end));
}

/** The whole value, or only what is secret in it, such as the password of a proxy. Empty for most variables. */
export function secretsInVariable(name: string, value: string): string[] {
  if (isHarmless(value)) return [];
  const isWhole =
    { yes: true, perhaps: looksLikePassword(value), no: false }[namesSecret(name)] ||
    (value.length >= SECRET_JUMBLE_CHARS && isJumble(name, value));
  return isWhole ? [value] : secretsWithin(value);
}

export function isSecretVariable(name: string, value: string): boolean {
  return secretsInVariable(name, value).length > 0;
}
