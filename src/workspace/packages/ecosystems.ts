import { parse as parseToml } from 'smol-toml';
import { parseJson, shellWord } from '../../system/text.ts';

/** What an install command may depend on. */
interface InstallScene {
  /** Whether the folder with the lock file has this file. */
  has(name: string): boolean;
  /** The manifests that differ from those that the present install was made for, from that folder. */
  changed: string[];
}

export interface Manager {
  program: string;
  /** With none, it serves where the project has no lock file, and writes none. */
  locks: string[];
  /** Installs what the lock file says, and refuses one that does not fit the manifests. */
  install(scene: InstallScene): string;
  /** It only downloads. What else may go wrong with it, the checks will show. */
  onlyFetches?: true;
}

export interface Ecosystem {
  name: 'JavaScript' | 'Python' | 'Ruby' | 'PHP' | 'Go' | 'Rust' | 'Maven';
  manifest: RegExp;
  /** The part of a manifest that bears on what is installed, where that is not all of it. Undefined: it declares nothing. */
  declared?(path: string, text: string): unknown;
  /** Where its packages are installed, from the folder of a manifest. Absent where they go to a cache that all projects share. */
  folder?: RegExp;
  managers: Manager[];
}

function pick(object: unknown, keys: string[]): object | undefined {
  const entries = Object.entries(object ?? {}).filter(
    ([key, value]) => keys.includes(key) && Object.keys(value ?? {}).length > 0,
  );
  return entries.length > 0 ? Object.fromEntries(entries.sort()) : undefined;
}

const NPM_KEYS =
  'dependencies devDependencies optionalDependencies peerDependencies overrides resolutions workspaces pnpm patchedDependencies'.split(
    ' ',
  );

/** A file that does not parse is taken whole, so that the install gets to say what is wrong with it. */
function declaredInJson(text: string, keys: string[]): unknown {
  const json = parseJson(text.replace(/^\uFEFF/, ''));
  return json === undefined ? text : pick(json, keys);
}

function declaredInPyproject(text: string): unknown {
  try {
    const { project, tool, ...rest } = parseToml(text) as Record<string, Record<string, unknown> | undefined>;
    const parts = [
      pick(project, ['dependencies', 'optional-dependencies', 'scripts', 'entry-points']),
      pick(rest, ['dependency-groups']),
      pick(tool?.poetry, ['dependencies', 'dev-dependencies', 'group', 'scripts']),
      pick(tool, ['uv']),
    ];
    return parts.some(Boolean) ? parts : undefined;
  } catch {
    return text;
  }
}

function pipInstall({ changed }: InstallScene): string {
  const lists = changed.filter((path) => path.endsWith('.txt') && !/constraints|(^|\/)docs?\//.test(path));
  const projects = changed.filter((path) => /^(pyproject\.toml|setup\.(py|cfg))$/.test(path));
  const wanted = [...lists.map((path) => `-r ${shellWord(path)}`), ...(projects.length > 0 ? ['-e .'] : [])].join(' ');
  // A venv that uv made has no pip.
  return (
    wanted &&
    `if python -m pip --version >/dev/null 2>&1; then python -m pip install ${wanted}; else uv pip install ${wanted}; fi`
  );
}

export const ECOSYSTEMS: Ecosystem[] = [
  {
    name: 'JavaScript',
    manifest: /(^|\/)(package\.json|pnpm-workspace\.yaml|patches\/[^/]+\.patch)$/,
    declared: (path, text) => (path.endsWith('package.json') ? declaredInJson(text, NPM_KEYS) : text),
    folder: /(^|\/)(node_modules|\.yarn)\/?$/,
    managers: [
      { program: 'pnpm', locks: ['pnpm-lock.yaml'], install: () => 'pnpm install --frozen-lockfile' },
      {
        program: 'yarn',
        locks: ['yarn.lock'],
        install: ({ has }) => `yarn install ${has('.yarnrc.yml') ? '--immutable' : '--frozen-lockfile'}`,
      },
      { program: 'bun', locks: ['bun.lock', 'bun.lockb'], install: () => 'bun install --frozen-lockfile' },
      { program: 'npm', locks: ['package-lock.json', 'npm-shrinkwrap.json'], install: () => 'npm ci' },
      {
        program: 'npm',
        locks: [],
        install: ({ has }) =>
          has('pnpm-workspace.yaml') ? 'pnpm install --no-lockfile' : 'npm install --no-package-lock',
      },
    ],
  },
  {
    name: 'Python',
    manifest:
      /(^|\/)(pyproject\.toml|setup\.(py|cfg)|(requirements|constraints)[\w.-]*\.txt|requirements\/[^/]+\.txt)$/,
    declared: (path, text) => (path.endsWith('.toml') ? declaredInPyproject(text) : text),
    folder: /(^|\/)[.\w-]*env[\w.-]*\/?$/,
    managers: [
      // Without --inexact it would remove the extras that the person chose.
      { program: 'uv', locks: ['uv.lock'], install: () => 'uv sync --locked --inexact' },
      { program: 'poetry', locks: ['poetry.lock'], install: () => 'poetry install --no-interaction' },
      { program: 'python3', locks: [], install: pipInstall },
    ],
  },
  {
    name: 'Ruby',
    manifest: /(^|\/)(Gemfile|[^/]+\.gemspec)$/,
    managers: [
      { program: 'bundle', locks: ['Gemfile.lock'], install: () => 'BUNDLE_FROZEN=true bundle install' },
      { program: 'bundle', locks: [], install: () => 'bundle install' },
    ],
  },
  {
    name: 'PHP',
    manifest: /(^|\/)composer\.json$/,
    declared: (_, text) => declaredInJson(text, ['require', 'require-dev', 'repositories', 'autoload', 'autoload-dev']),
    folder: /(^|\/)vendor\/?$/,
    managers: [
      {
        program: 'composer',
        locks: ['composer.lock'],
        // `install` alone only warns of a stale lock file.
        install: () => 'composer validate --no-check-all --no-check-publish && composer install --no-interaction',
      },
      { program: 'composer', locks: [], install: () => 'composer update --no-interaction' },
    ],
  },
  {
    name: 'Go',
    manifest: /(^|\/)go\.mod$/,
    managers: [{ program: 'go', locks: ['go.sum'], install: () => 'go list -deps -test ./...', onlyFetches: true }],
  },
  {
    name: 'Rust',
    manifest: /(^|\/)Cargo\.toml$/,
    managers: [{ program: 'cargo', locks: ['Cargo.lock'], install: () => 'cargo fetch --locked' }],
  },
  {
    name: 'Maven',
    manifest: /(^|\/)pom\.xml$/,
    managers: [{ program: 'mvn', locks: [], install: () => 'mvn -B -q test-compile', onlyFetches: true }],
  },
];

/** The ecosystem and the manager that a lock file belongs to. */
export function ownerOfLock(name: string): { ecosystem: Ecosystem; manager: Manager } | undefined {
  for (const ecosystem of ECOSYSTEMS) {
    const manager = ecosystem.managers.find(({ locks }) => locks.includes(name));
    if (manager) return { ecosystem, manager };
  }
  return undefined;
}
