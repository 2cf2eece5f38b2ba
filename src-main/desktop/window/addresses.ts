import { join, sep } from 'node:path';

export const PAGE_SCHEME = 'routines';
export const PAGE_URL = `${PAGE_SCHEME}://app/index.html`;

/** `URL.origin` is "null" for every scheme of an app's own, so it cannot be compared. */
export function isSameSite(address: string, page: string): boolean {
  const [one, other] = [URL.parse(address), new URL(page)];
  return one?.protocol === other.protocol && one.host === other.host;
}

/** Any other scheme could start a program. */
export function isForBrowser(address: string): boolean {
  return ['http:', 'https:', 'mailto:'].includes(URL.parse(address)?.protocol ?? '');
}

/** The file in `root` that an address names, if it names one. The build's file names need no decoding. */
export function fileFor(address: string, root: string): string | undefined {
  if (!isSameSite(address, PAGE_URL)) return undefined;
  const file = join(root, new URL(address).pathname);
  return file.startsWith(root + sep) ? file : undefined;
}
