/** Where a character of a text stands, as a shell would read it. */
export interface Place {
  within: '' | "'" | '"' | '#';
  commandStart: number;
  /** False after a here-document or a quote that a line left open, where what looks like a command may be data. */
  isCertain: boolean;
}

const TURNING_POINT = /\\[^]|['"#\n;&|]|<<(?!<)/g;
const APOSTROPHE = /^(?:[a-z]'(?:s|t|ll|re|ve|d|m)\s|s'\s)/i;

/** Quotes end with their line here, so that an apostrophe in prose or in another language misleads no further. */
export function placesIn(text: string): (index: number) => Place {
  let place: Place = { within: '', commandStart: 0, isCertain: true };
  const changes = [{ from: 0, place }];
  const pattern = new RegExp(TURNING_POINT);
  for (let found = pattern.exec(text); found; found = pattern.exec(text)) {
    const { 0: sign, index } = found;
    const { within, isCertain } = place;
    const from = index + 1;
    if (sign.startsWith('\\') && (within === "'" || within === '#')) pattern.lastIndex = from;
    if (sign === '\n')
      place = { within: '', commandStart: from, isCertain: isCertain && (within === '' || within === '#') };
    else if (within !== '') place = sign === within && sign !== '#' ? { ...place, within: '' } : place;
    else if (APOSTROPHE.test(text.slice(index - 1, index + 4))) place = { ...place, isCertain: false };
    else if (sign === "'" || sign === '"') place = { ...place, within: sign };
    else if (sign === '#' && /^\s?$/.test(text.charAt(index - 1))) place = { ...place, within: sign };
    else if (sign === '<<') place = { ...place, isCertain: false };
    else if (';&|'.includes(sign)) place = { ...place, commandStart: from };
    changes.push({ from, place });
  }
  return (index) => {
    let [low, high] = [0, changes.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((changes[middle]?.from ?? 0) <= index) low = middle;
      else high = middle;
    }
    return changes[low]?.place ?? place;
  };
}

export function quoted(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

/** A word of a shell without its quotes. Nothing is expanded. */
export function unquoted(word: string): string {
  return word.replaceAll(/'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)/gs, '$1$2$3');
}
