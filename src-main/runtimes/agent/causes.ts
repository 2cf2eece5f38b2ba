/** `outage`: its model or the network is down for now. */
export type Cause = 'context_full' | 'usage_limit' | 'signed_out' | 'outage';

/** A cause is named near the start, and the patterns need not read a dump of megabytes. */
const READ_CHARS = 2000;
const OWN_MESSAGE_CHARS = 400;
const AUTH_REQUIRED = -32_000;

/** A path or an address can hold any word. `/login` alone is a command. */
const PATH = /[\w.~:-]+[/\\][\w./\\-]+|\b[\w-]+\.[a-z]{1,4}\b/g;
/** A number is a status only where it is given as one, and not in "401,234 tokens" or "line 429". */
const STATUS =
  /(?:^|\b(?:error|status(?:_?code)?|code|http|rejected|answer(?:s|ed)|returned|responded with)\W{1,4})([45]\d\d)(?![,.]?\w)(?! tokens)/gi;

/** The first that fits wins, since a limit often mentions the key or the sign-in that it applies to. */
const CAUSES: { cause: Cause; status?: RegExp; words: RegExp }[] = [
  {
    cause: 'context_full',
    status: /^413$/,
    words:
      /(prompt|input|conversation|request) (is )?too (long|large)(?!.*per min)|context[ _]?(window|length|limit)|context (is )?(full|overflow)|input token count.*exceeds/i,
  },
  {
    cause: 'usage_limit',
    status: /^(402|429)$/,
    words:
      /rate[ _-]?limit|usage[ _]?limit|too many requests|(?<!disk )quota|resource[ _]exhausted|credit balance|(hit|reached) your [\w -]{0,30}limit|limit reached\W+resets|out of (extra )?(usage|credits)/i,
  },
  {
    cause: 'signed_out',
    status: /^401$/,
    words:
      /\bunauthori[sz]ed\b(?! (to|access))|\bunauthenticated\b|authentication[ _](is )?(required|failed|error)|failed to authenticate|(invalid|incorrect|missing|expired|no)[ _](x-)?api[ _-]?key|api[ _-]?key (is |was |has )?(not (valid|set|found)|missing|invalid|expired|required|revoked)|not (logged in|signed in|authenticated)|run \/login|(log|sign) ?in again|(oauth|access|refresh) token (has |was )?(expired|revoked)|no provider/i,
  },
  {
    cause: 'outage',
    status: /^5\d\d$/,
    words:
      /overloaded|high demand|service unavailable|connection (error|refused|reset)|unable to connect|fetch failed|stream disconnected|timed out|\b(ECONN\w+|ENOTFOUND|ETIMEDOUT|EAI_AGAIN)\b/i,
  },
];

/** Of an error, of which there is only a text and perhaps a code. */
export function causeOf(error: string, code?: number): Cause | undefined {
  const text = error.slice(0, READ_CHARS).replaceAll(PATH, '…');
  const statuses = [String(code), ...[...text.matchAll(STATUS)].map(([, status = '']) => status)];
  const found = CAUSES.find(
    ({ status, words }) => words.test(text) || statuses.some((each) => status?.test(each)),
  );
  return found?.cause ?? (code === AUTH_REQUIRED ? 'signed_out' : undefined);
}

/** Openings that only the agent's program writes. */
const UNMISTAKABLE: [RegExp, Cause][] = [
  [
    /^you(['’]ve| have) (hit|reached|exceeded) your ((usage|session|daily|weekly|monthly|\d+-hour|opus|sonnet) ){0,2}limit$/i,
    'usage_limit',
  ],
  [/^(claude( ai| code)?|codex|gemini) usage limit reached$/i, 'usage_limit'],
  [/^(you['’]re|your org is) out of (extra )?usage( credits)?$/i, 'usage_limit'],
  [/^prompt is too long$/i, 'context_full'],
];
/** Openings that could also be a finding about something else, once it has used a tool. */
const LIKELY: typeof UNMISTAKABLE = [
  [
    /^(your )?((usage|rate|session|daily|weekly|monthly|\d+-hour|opus|sonnet) ){1,2}limit (has been |was )?(reached|exceeded)$|^(api )?quota (exceeded|exhausted)$|^(your )?credit balance is too low$|^you(['’]ve| have)? (exceeded|exhausted) your (current |daily )?quota( on this model)?$/i,
    'usage_limit',
  ],
  [
    /^(you are |you['’]re )?not (logged in|signed in|authenticated)$|^(invalid|missing) api key$|^authentication (required|failed)$|^(your )?(login|session|oauth token) (has )?(expired|revoked)$|^please (run \/login|(log|sign) ?in( again| first| to continue)?)$/i,
    'signed_out',
  ],
];
const ADVICE =
  /\bresets?\b|try again|upgrade|\/login|\b(log|sign) ?in\b|api key|billing|add (funds|credits)|your admin|^\|\d+$/i;

/**
 * Whether what it said is its program's own error, sent as if it were a reply. The whole first clause has to be one,
 * and the rest advice, so that a report about somebody's rate limit is still a report.
 */
export function ownErrorIn(said: string, usedTools: boolean): { cause: Cause | undefined } | undefined {
  if (said.length > OWN_MESSAGE_CHARS) return undefined;
  if (!usedTools && /^API Error: (\d{3}\b|Request|Connection)/.test(said)) return { cause: causeOf(said) };
  const [, opening = '', rest = ''] =
    /^\W*(?:error: )?(.*?) ?((?:[.!,:;·∙•|—(\n]| - ).*)?$/is.exec(said) ?? [];
  const isClaudes = /[·∙] (resets|(please )?run \/login)/i.test(rest);
  const openings = usedTools && !isClaudes ? UNMISTAKABLE : [...UNMISTAKABLE, ...LIKELY];
  const cause = openings.find(([pattern]) => pattern.test(opening))?.[1];
  const fits = !/\w/.test(rest) || ADVICE.test(rest) || cause === 'context_full';
  return cause && fits ? { cause } : undefined;
}
