/** How a project is set up and tested, going by a file at its top. */
export interface Project {
  setup: string | null;
  check: string;
  /** Where its packages come from. */
  hosts: string[];
}

const NPM = 'registry.npmjs.org';

/** The first that is found counts. */
const PROJECTS: Record<string, Project> = {
  'pnpm-lock.yaml': { setup: 'pnpm install --frozen-lockfile', check: 'pnpm test', hosts: [NPM] },
  'yarn.lock': {
    setup: 'yarn install --frozen-lockfile',
    check: 'yarn test',
    hosts: ['registry.yarnpkg.com', NPM],
  },
  'package-lock.json': { setup: 'npm ci', check: 'npm test', hosts: [NPM] },
  'package.json': { setup: 'npm install --no-package-lock', check: 'npm test', hosts: [NPM] },
  'Cargo.toml': { setup: null, check: 'cargo test', hosts: ['index.crates.io', 'static.crates.io'] },
  'go.mod': { setup: null, check: 'go test ./...', hosts: ['proxy.golang.org', 'sum.golang.org'] },
  'uv.lock': { setup: 'uv sync', check: 'uv run pytest', hosts: ['pypi.org', 'files.pythonhosted.org'] },
  'pyproject.toml': { setup: null, check: 'pytest', hosts: [] },
};

/** It finds only conflict markers and stray spaces. */
export const UNKNOWN_PROJECT: Project = { setup: null, check: 'git diff --check HEAD', hosts: [] };

export const PROJECT_FILES = Object.keys(PROJECTS);

export function projectOf(found: string[] = []): Project {
  return Object.entries(PROJECTS).find(([file]) => found.includes(file))?.[1] ?? UNKNOWN_PROJECT;
}
