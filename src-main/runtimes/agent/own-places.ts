/** Where each known agent keeps its state, and which hosts its model is on. */
import { readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { workingFolder } from '../../host/processes/working-folder.ts';
import type { StateFolder } from '../../workspaces/sandbox/sandboxes.ts';

type Env = NodeJS.ProcessEnv;

const words = (text: string = ''): string[] => text.split(' ').filter(Boolean);

/** By preset. The first of each has its settings. */
export function stateFolders(env: Env): Record<string, StateFolder[]> {
  const folder = (
    path: string,
    names: Partial<Omit<Record<keyof StateFolder, string>, 'path'>>,
  ): StateFolder => ({
    path: resolve(workingFolder(env.HOME), path),
    kept: words(names.kept),
    passing: words(names.passing),
    signIns: words(names.signIns),
    settings: words(names.settings),
  });
  return {
    claude: [
      folder(env.CLAUDE_CONFIG_DIR || '.claude', {
        kept: 'projects todos tasks plans',
        passing:
          'shell-snapshots session-env sessions debug statsig telemetry backups cache file-history paste-cache ide',
        signIns: '.credentials.json',
        settings: 'settings.json',
      }),
    ],
    codex: [
      folder(env.CODEX_HOME || '.codex', {
        kept: 'sessions archived_sessions',
        passing: 'shell_snapshots tmp .tmp log cache thread-writer-locks',
        signIns: 'auth.json',
        settings: 'config.toml',
      }),
    ],
    gemini: [
      folder(join(env.GEMINI_CLI_HOME || '', '.gemini'), {
        kept: 'tmp',
        passing: 'history',
        signIns: 'oauth_creds.json',
        settings: 'settings.json',
      }),
    ],
    opencode: [
      folder(join(env.XDG_CONFIG_HOME || '.config', 'opencode'), {}),
      folder(join(env.XDG_DATA_HOME || '.local/share', 'opencode'), {
        kept: 'storage',
        passing: 'log snapshot tool-output bin repos',
        signIns: 'auth.json',
      }),
    ],
  };
}

const ADDRESS_NAME = /(BASE_?URL|API_BASE|_ENDPOINT)$/i;
const ADDRESS_SETTING = /^[^#\n]*?(?:base_?url|_endpoint)\\?"?\s*[=:]\s*\\?["'](https?:[^"'\\\s]+)/gim;
const IS_ON = '\\W+(1|true|yes|on)\\b';

const ANTHROPIC = { model: ['api.anthropic.com'], signIn: ['platform.claude.com', 'console.anthropic.com'] };
const OPENAI = { model: ['api.openai.com', 'chatgpt.com'], signIn: ['auth.openai.com'] };
const GOOGLE = {
  model: ['generativelanguage.googleapis.com', 'cloudcode-pa.googleapis.com'],
  signIn: ['oauth2.googleapis.com', 'www.googleapis.com'],
};
/** By what names the provider in opencode's variables, settings or sign-ins. */
const PROVIDERS: Record<string, string[]> = {
  anthropic: [...ANTHROPIC.model, ...ANTHROPIC.signIn],
  openai: [...OPENAI.model, ...OPENAI.signIn],
  'google|gemini': ['generativelanguage.googleapis.com'],
  'github-copilot': ['api.githubcopilot.com'],
  openrouter: ['openrouter.ai'],
  groq: ['api.groq.com'],
  mistral: ['api.mistral.ai'],
  deepseek: ['api.deepseek.com'],
  xai: ['api.x.ai'],
  'together(ai)?': ['api.together.xyz'],
  'fireworks(-ai)?': ['api.fireworks.ai'],
  cerebras: ['api.cerebras.ai'],
  'moonshot(ai)?': ['api.moonshot.ai'],
};

/** Only the owner's own: a project's settings could name any host. */
function settingsFiles(presetId: string, env: Env): string[] {
  const [own, data] = stateFolders(env)[presetId] ?? [];
  if (!own) return [];
  if (!data) return [...own.settings, '.env'].map((name) => join(own.path, name));
  const files = ['opencode.json', 'opencode.jsonc', 'config.json'].map((name) => join(own.path, name));
  return [...files, join(data.path, 'auth.json'), ...(env.OPENCODE_CONFIG ? [env.OPENCODE_CONFIG] : [])];
}

/** `text` is its variables and its settings together. `isRedirected` when they name an address. */
function usualHosts(presetId: string | undefined, text: string, isRedirected: boolean): string[] {
  const has = (pattern: string): boolean => new RegExp(pattern, 'im').test(text);
  const valueOf = (name: string): string | undefined =>
    new RegExp(`\\b(?:${name})\\W+([a-z][a-z\\d-]*)`).exec(text)?.[1];
  const vertex = (region = 'global'): string[] => [
    `${region === 'global' ? '' : `${region}-`}aiplatform.googleapis.com`,
    'oauth2.googleapis.com',
  ];
  switch (presetId) {
    case 'claude': {
      const region = valueOf('AWS_REGION|AWS_DEFAULT_REGION') ?? 'us-east-1';
      if (has(`CLAUDE_CODE_USE_BEDROCK${IS_ON}`))
        return ['bedrock-runtime', 'bedrock', 'sts', 'portal.sso'].map(
          (name) => `${name}.${region}.amazonaws.com`,
        );
      if (has(`CLAUDE_CODE_USE_VERTEX${IS_ON}`)) return vertex(valueOf('CLOUD_ML_REGION'));
      const resource = valueOf('ANTHROPIC_FOUNDRY_RESOURCE');
      if (resource) return [`${resource}.services.ai.azure.com`];
      return [...(has('ANTHROPIC_BASE_URL\\W+http') ? [] : ANTHROPIC.model), ...ANTHROPIC.signIn];
    }
    case 'codex':
      return isRedirected && has('^\\s*model_provider\\s*=\\s*"(?!openai")|^OPENAI_BASE_URL=http')
        ? OPENAI.signIn
        : [...OPENAI.model, ...OPENAI.signIn];
    case 'gemini':
      if (has(`GOOGLE_GENAI_USE_VERTEXAI${IS_ON}|"vertex-ai"`))
        return vertex(valueOf('GOOGLE_CLOUD_LOCATION'));
      return has('GOOGLE_GEMINI_BASE_URL\\W+http') ? [] : [...GOOGLE.model, ...GOOGLE.signIn];
    case 'opencode':
      return [
        ...(isRedirected ? [] : ['opencode.ai', 'models.dev']),
        ...Object.entries(PROVIDERS).flatMap(([name, hosts]) =>
          has(`^(${name})\\w*_API_KEY=|"(${name})["/]`) ? hosts : [],
        ),
      ];
    default:
      return [];
  }
}

function hostIn(address: string): string[] {
  const url = URL.parse(address);
  if (!url || !/^https?:$/.test(url.protocol)) return [];
  return [`${url.hostname}:${url.port || (url.protocol === 'http:' ? 80 : 443)}`];
}

/** Of an agent that is not known, only those that its variables name. */
export async function modelHosts(presetId: string | undefined, env: Env): Promise<string[]> {
  const files = await Promise.all(
    settingsFiles(presetId ?? '', env).map((path) => readFile(path, 'utf8').catch(() => '')),
  );
  const variables = Object.entries(env).flatMap(([name, value]) => (value ? { name, value } : []));
  const text = [...variables.map(({ name, value }) => `${name}=${value}`), ...files].join('\n');
  const addresses = [
    ...variables
      .filter(({ name }) => ADDRESS_NAME.test(name) && !name.startsWith('OTEL_'))
      .map(({ value }) => value),
    // Settings on one line can name several.
    ...[
      ...text
        .replaceAll(',', '\n')
        .replaceAll(/^.*OTEL_.*$/gm, '')
        .matchAll(ADDRESS_SETTING),
    ].map(([, url = '']) => url),
  ];
  const named = addresses.flatMap(hostIn);
  return [...new Set([...named, ...usualHosts(presetId, text, named.length > 0)])];
}

const TELEMETRY =
  /(^|\.)(sentry\.io|datadoghq\.com|statsig\.com|statsigapi\.net|growthbook\.io|statsig\.anthropic\.com|mcp-proxy\.anthropic\.com|downloads\.claude\.ai|ab\.chatgpt\.com|play\.googleapis\.com|models\.dev)$/;
/** Agents' own locks, logs and caches, and what Python and git try and do without. */
const OWN_FILES =
  /\/\.claude(\.json|\.lock)|\/claude-cli-nodejs(\/|$)|\/\.local\/(state|share)\/claude(\/|$)|\/\.config\/opencode(\/|$)|\/\.opencode\/(\.gitignore|package|node_modules)|\/skills\/\.system|\/\.claude\/plugins\/|\/__pycache__(\/|$)|\/\.git\/(index\.lock$|objects\/)/;

export function isNoise(target: string): boolean {
  return (target.startsWith('/') ? OWN_FILES : TELEMETRY).test(target);
}
