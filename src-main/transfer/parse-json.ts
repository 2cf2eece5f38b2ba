import JSON5 from 'json5';
import { messageOf, Refusal } from '../../src-shared/errors.ts';
import { LIMITS } from '../../src-shared/limits.ts';

/** JSON5 allows the comments and last commas of a file edited by hand, but is too slow for one larger than this. */
const HAND_EDITED_CHARS = 256 * 1024;
/** More than the most routines can need. */
const MOST_LISTS_AND_OBJECTS = 10 * LIMITS.routines;

/** No crontab starts like this. */
export function looksLikeJson(text: string): boolean {
  return /^\s*(?:[{[]|\/[/*])/.test(text);
}

/** Before parsing, since a few megabytes of brackets would take gigabytes once built. */
function requireModestShape(text: string): void {
  let [depth, opened, line, inString] = [0, 0, 1, false];
  for (let index = 0; index < text.length; index++) {
    const char = text[index];
    if (char === '\\') index++;
    else if (char === '"') inString = !inString;
    else if (char === '\n') line++;
    else if (inString) continue;
    else if (char === ']' || char === '}') depth--;
    else if (
      (char === '[' || char === '{') &&
      (++depth > LIMITS.nestingDepth || ++opened > MOST_LISTS_AND_OBJECTS)
    ) {
      throw new Refusal(
        'too_large',
        `By line ${line}, this JSON is nested deeper or has more parts than an export can. Choose another file.`,
      );
    }
  }
}

export function parseJson(text: string): unknown {
  const isLarge = text.length > HAND_EDITED_CHARS;
  if (isLarge) requireModestShape(text);
  try {
    return isLarge ? JSON.parse(text) : JSON5.parse(text);
  } catch (error) {
    const cause = messageOf(error).replace(/^JSON5: (.*) at (\d+):(\d+)$/s, 'line $2, column $3: $1');
    throw new Refusal('invalid_params', `This is not valid JSON (${cause}). Mend it, or export again.`);
  }
}
