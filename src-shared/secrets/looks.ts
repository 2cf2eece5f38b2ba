/** What the names and values of secrets look like. */

const SECRET_WORD =
  /(?:password|passwd|passphrase|secret|token|credentials?|apikey|webhook|bearer)$|^(?:(?:ssh|db|pg|my|sql|smtp|ftp|mail)?(?:pass|pwd|pw)|auth|creds)$/;
/** `TOKEN_FILE` and `--password-stdin` say something about a secret, and hold none. */
const ABOUT_A_SECRET =
  /^(?:file|path|dir|folder|command|cmd|name|id|ttl|length|limit|count|type|method|mode|stdin|fd|env|var|user|username|host|port|endpoint|days|age|expiry|timeout|sock|store|prompt|max|min|size|budget)$/;
const NO_VALUE_FOLLOWS = /^(?:no|ask|skip|use|show|max|min)$/;
const SECRET_KEY = /^(?:api|access|private|licen[cs]e|encryption|signing|master|app|account|client|admin)$/;
const PLAIN_KEY =
  /^(?:sort|cache|primary|foreign|partition|group|order|index|join|lookup|unique|hash|range|row|object|s3|redis|project|issue|routing|public|pub|gpg|idempotency|dedupe?)$/;
const CHECKSUM_WORD = /^(?:sha\d*|md5|hash|[a-z]*sum|digest|commit|rev|revision|ref|id|uuid|fingerprint)$/;

/** `X-Api-Key`, `apiKey` and `API_KEY_2` all have the words api and key. */
function wordsOf(name: string): string[] {
  return (
    name
      .replaceAll(/(?<=[a-z])(?=[A-Z])/g, '_')
      .toLowerCase()
      .match(/s3|md5|[a-z]+/g) ?? []
  );
}

/** `perhaps` leaves it to the value, as for `key`, which sorts a table as often as it opens a door. */
export function namesSecret(name: string): 'yes' | 'perhaps' | 'no' {
  const words = wordsOf(name);
  const [last = '', before = ''] = words.toReversed();
  if (ABOUT_A_SECRET.test(last) || NO_VALUE_FOLLOWS.test(words[0] ?? '') || /^(?:OLD)?PWD$/.test(name))
    return 'no';
  if (last === 'url' && before !== 'webhook') return 'no';
  if (words.some((word) => SECRET_WORD.test(word))) return 'yes';
  if (last !== 'key' || PLAIN_KEY.test(before)) return 'no';
  return SECRET_KEY.test(before) || name.endsWith('_KEY') ? 'yes' : 'perhaps';
}

/** Letters with digits or signs, which a plain word, a date and a file's name are not. */
export function looksLikePassword(value: string): boolean {
  return value.length >= 6 && /\p{L}/u.test(value) && /[\d!@#$%^&*+]/.test(value) && !isFile(value);
}

/** Drawn by a machine: it changes between small letters, capitals and digits far more often than words do. */
export function looksRandom(value: string): boolean {
  if (value.length < 20 || !/\d/.test(value) || !/[a-z]/.test(value) || !/[A-Z]/.test(value)) return false;
  const changes = value.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[a-zA-Z])/g)?.length ?? 0;
  return changes >= value.length * 0.3;
}

/** A variable's whole value is a secret if it is a jumble, unless its name says that it is a checksum or an id. */
export function isJumble(name: string, value: string): boolean {
  if (!/^[\w!#$%^&*+=-]{8,}$/.test(value) || wordsOf(name).some((word) => CHECKSUM_WORD.test(word)))
    return false;
  const changes = value.match(/[a-z](?=\d)|\d(?=[a-z])/gi)?.length ?? 0;
  return changes >= 4 || (changes > 0 && /[!#$^&]/.test(value)) || /^[\da-f]{32,}$/i.test(value);
}

function isFile(value: string): boolean {
  const isPath = /^(?:(?:~|\.\.?|\/[\w.-]+)\/|[a-z]:\\)[\w./\\ -]*$/i.test(value);
  return (isPath && !looksRandom(value)) || /^[\w./-]+\.(?:pem|key|json|txt|sh|env|ya?ml|gpg)$/.test(value);
}

/** A switch, or the place where a secret is kept. */
export function isHarmless(value: string): boolean {
  return /^(?:|[012-]|true|false|yes|no|on|off|none|null|…)$/i.test(value) || isFile(value);
}

/** What follows a variable of an imported crontab. */
export const CRONTAB_MARK = '# from the crontab';

const SETTING_NAME =
  /^(?:SHELL|HOME|LOGNAME|LANG(?:UAGE)?|LC_\w+|MAIL(?:TO|FROM)|CONTENT_\w+|DISPLAY|TERM|EDITOR|DBUS_\w+|START_HOURS_RANGE|PG(?:HOST|PORT|USER|DATABASE)|\w*PATH)$/;
const SETTING_WORD =
  /^(?:tz|dir|folder|file|host|hostname|server|port|user|username|name|db|database|env|mode|level|region|bucket|profile|format|days|delay|timeout|count|limit|size|version)$/;
const SETTING_VALUE =
  /^(?:\d{1,3}[a-z]?|(?:~|\$HOME|\.\.?)?\/[\w./ -]*|[\w.+-]+@[a-z][\w-]*(?:\.[a-z][\w-]*)+|[a-z\d]+:\/\/[\w.:-]+\/?)$/i;

/** A crontab is where cron's users keep their secrets, under any name. So of its variables only these are let out. */
export function isPlainSetting(name: string, value: string): boolean {
  const isNamedSo = SETTING_NAME.test(name) || SETTING_WORD.test(wordsOf(name).at(-1) ?? '');
  return isNamedSo || isHarmless(value) || SETTING_VALUE.test(value);
}

/** Services give their tokens a prefix so that they can be found. */
export const KNOWN_TOKEN =
  /(?<![\w-])(?:(?:gh[pousr]_|github_pat_|glpat-|sk-(?=[\w-]{0,40}\d)|[sr]k_(?:live|test)_|xox[a-z]-|xapp-|AIza|hvs\.|dop_v1_|tskey-|pypi-AgE)[\w-]{10,}|(?:npm|hf|tk)_[a-zA-Z\d]{28,}|A[KS]IA[A-Z\d]{16}|eyJ[\w-]{8,}\.[\w-]+\.[\w-]*|SG\.[\w-]{16,}\.[\w-]+|AGE-SECRET-KEY-\w+)/g;

/** Options that take a password from these programs only: `-p` is a port or a parent folder to others. */
export const PASSWORD_OPTIONS: [program: RegExp, upToValue: RegExp][] = [
  [/\b(?:mysql\w*|mariadb[\w-]*|7z[ar]?|(?:un)?rar)\b/, /\s-p(?=\S)/g],
  [/\bsshpass(?:\.exe)?$/, /\s-p[ \t]*/g],
  [/\b(?:mongo\w*|(?:docker|podman|az|helm registry) login)\b/, /\s-p[ \t]*/g],
  [/\b(?:(?:un)?zip|sqlcmd|bcp|mosquitto_[ps]ub|ipmitool)\b/, /\s-P[ \t]*/g],
  [/\b(?:redis|valkey)-cli\b/, /\s-a[ \t]+/g],
  [/\bldap[a-z]+\b/, /\s-w[ \t]*/g],
  [/\bopenssl\b/, /\s(?:-k[ \t]+|['"]?pass:)/g],
  [/\bcurl\b/, /\s(?:-[a-zA-Z]{0,8}[uU]|--(?:proxy-)?user)[ \t=]*['"]?[^\s:'"]{0,200}:/g],
  [/\bcurl\b/, /\s(?:-b|--cookie)[ \t]+['"]?[\w.-]{1,100}=/g],
  [/\blftp\b/, /\s-u[ \t]*['"]?[^\s,'"]{1,200},/g],
  [/\bsmbclient\b/, /\s(?:-U|--user)[ \t=]*['"]?[^\s%'"]{1,200}%/g],
  [/\b(?:sqlplus|expdp|impdp|rman)\b/, /\s\w{1,200}\/(?=[^\s/]{1,200}(?:\s|$))/g],
];

/** What is followed by a secret in any text. */
export const BEFORE_A_SECRET: RegExp[] = [
  /\bauthorization\\?["']?[ \t]*[:=][ \t]*(?:\\?["'](?=\w+ ))?(?:(?:bearer|basic|token|bot|api-?key|key|oauth|digest)[ \t]+|(?=[^\s"']{0,200}\d))/gi,
  /\bbearer[ \t]+(?=[\w.~+/=-]{16}|[\w.~+/=-]{0,16}[\d_])/gi,
  /\b(?:identified[ \t]+by|(?:with|encrypted|login)[ \t]+password|ConvertTo-SecureString(?:[ \t]+-String)?)[ \t]+(?=\\?['"])/gi,
  /\b(?:echo|printf)[ \t]+(?:-n[ \t]+|['"]%s(?:\\n)?['"][ \t]+)?(?=[^|\n]{1,200}\|[^|\n]{0,200}(?:sudo -\w{0,3}S|chpasswd|--password-stdin|--passphrase-fd))/g,
];

/** Patterns whose first group is the secret. */
export const AROUND_A_SECRET: RegExp[] = [
  // A password in an address can hold a / or an @, and a port is no password.
  /:\/\/[^\s:/'"]{0,200}:(?!\d+[/?,'"])([^\s@]{1,500}(?:@[^\s@/]{0,100}){0,3})@/dg,
  /:\/\/((?=[\w-]{0,200}\d)[\w-]{16,200})(?::[\w-]{0,20})?@/dg,
  /(?<![^\s'"=])(?!mailto:|npm:|sips?:|xmpp:)[\w.-]{1,64}:([^\s@/'"]{1,200})@(?!sha256)\w/dg,
  /(?:hooks\.slack\.com\/\w+|discord(?:app)?\.com\/api\/webhooks|hc-ping\.com|hooks\.zapier\.com\/hooks\/catch|webhook\.office\.com\/\w+|\/api\/(?:push|webhook))\/([\w/@-]{6,})/dg,
  /api\.telegram\.org\/bot(\d+:[\w-]+)/dg,
  /[?&](?:sig|signature|x-amz-signature|appid)=([\w%.+/=-]{8,})/dgi,
  /\bcookie:[ \t]*([\w.-]{1,100}=[^'"\n]+)/dgi,
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----\s*((?:[\w\s+/=:,\\]|-(?!-)){0,20000}[\w+/=])/dg,
];
