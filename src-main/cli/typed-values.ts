import { InvalidArgumentError } from 'commander';
import { messageOf, Refusal } from '../../src-shared/errors.ts';

const UNIT_SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400 };
const AMOUNT = /(\d+(?:\.\d+)?) *(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?) */gy;

/** `90`, `90s`, `10 min` or `1h30m`, as seconds. */
export function parseSeconds(typed: string): number {
  const text = typed.trim().toLowerCase();
  if (/^\d+$/.test(text)) return Number(text);
  const amounts = [...text.matchAll(AMOUNT)];
  if (text === '' || amounts.map(([whole]) => whole).join('') !== text) {
    throw new InvalidArgumentError('Write a length of time, such as 90s, 10m or 1h30m.');
  }
  const seconds = amounts.map(([, count, unit = '']) => Number(count) * (UNIT_SECONDS[unit.charAt(0)] ?? 0));
  return Math.round(seconds.reduce((sum, each) => sum + each));
}

export function parseCount(typed: string): number {
  if (!/^\s*0*[1-9]\d*\s*$/.test(typed)) throw new InvalidArgumentError('Write a whole number from 1 up.');
  return Number(typed);
}

/** Takes any case, and a hyphen or space for an underscore. */
export function oneOf<Choice extends string>(...choices: Choice[]): (typed: string) => Choice {
  return (typed) => {
    const wanted = typed.trim().toLowerCase().replaceAll(/[- ]/g, '_');
    const choice = choices.find((each) => each === wanted);
    if (!choice) throw new InvalidArgumentError(`Choose ${choices.join(' or ')}.`);
    return choice;
  };
}

/** An object in relaxed JSON: bare keys, single quotes, comments and trailing commas are all fine. */
export async function parseObject(typed: string, what: string): Promise<object> {
  const { default: JSON5 } = await import('json5');
  const fix = `Write ${what} as one object in single quotes, such as '{key: "value"}'.`;
  let value: unknown;
  try {
    value = JSON5.parse(typed);
  } catch (error) {
    const cause = messageOf(error).replace('JSON5: ', '');
    throw new Refusal('invalid_params', `That is not JSON (${cause}). ${fix}`);
  }
  if (typeof value !== 'object' || value === null || Array.isArray(value)) {
    throw new Refusal('invalid_params', fix);
  }
  return value;
}
