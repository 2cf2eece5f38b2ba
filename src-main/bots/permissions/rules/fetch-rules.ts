/** `fetch: github.com` */

export interface FetchRule {
  host: string;
  /** Absent: the usual one of HTTP or HTTPS. */
  port: string | undefined;
  /** It covers what is below the host, and not the host itself. */
  isForSubdomains: boolean;
}

/** Programs differ on which host an address means that has a backslash, a space or a user before its path. */
const PLAIN_ADDRESS = /^https?:\/\/[^\s\\/?#@%*]+([/?#]\S*)?$/i;

export function readAddress(text: string): URL | undefined {
  return (PLAIN_ADDRESS.test(text) && URL.parse(text)) || undefined;
}

export function readFetchRule(text: string): FetchRule | undefined {
  const [, star, name = '', port] =
    /^(\*\.)?([\p{L}\p{N}_-][\p{L}\p{N}_.-]*|\[[\da-f:.]+\])(?::(\d+))?$/iu.exec(text) ?? [];
  const host = readAddress(`http://${name}:${port ?? ''}`)?.hostname;
  return host ? { host, port, isForSubdomains: !!star } : undefined;
}

export function coversAddress({ host, port, isForSubdomains }: FetchRule, url: URL): boolean {
  const usual = url.protocol === 'https:' ? '443' : '80';
  return (
    (isForSubdomains ? url.hostname.endsWith(`.${host}`) : url.hostname === host) &&
    (url.port || usual) === (port ?? usual)
  );
}
