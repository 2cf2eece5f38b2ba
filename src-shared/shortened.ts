/** At most `chars` of the text, with an ellipsis where more was cut. */
export function shortened(text: string, chars: number): string {
  return text.length > chars ? `${text.slice(0, chars).toWellFormed()}…` : text;
}

/** The same on one line. */
export function excerpt(text: string, chars: number): string {
  return shortened(text.replaceAll(/\s+/g, ' ').trim(), chars);
}
