import { parseJson, shellWord } from '../../system/text.ts';
import { declaredInPyproject, type PythonNeeds } from './requirements.ts';

/** What an install command depends on. */
interface InstallScene {
  /** Whether the commit has the manager's lock file. The install must then refuse one that does not fit the manifests. */
  isLocked: boolean;
  /** A file in the folder where the install runs. */
  read(name: string): string | undefined;
  python: PythonNeeds;
}

export interface Manager {
  program: string;
  locks: string[];
  /** Files that show that a project uses it, where no lock file does. */
  signs?: string[];
  /** Is never chosen for a project that has neither its lock file nor one of its signs. */
  needsSign?: true;
  /** Undefined where there is nothing to install. */
  install(scene: InstallScene): string | undefined;
  /** For one that brings a stale lock file up to date, and does not refuse it: what the file has locked. */
  lockedIn?(read: InstallScene['read']): string;
  /** It leaves what is no longer declared, so it must start from an empty folder. */
  neverRemoves?: true;
  /** It only downloads. What else may go wrong with it, the checks will show. */
  onlyFetches?: true;
}

export interface Ecosystem {
  name: 'JavaScript' | 'Python' | 'Ruby' | 'PHP' | 'Go' | 'Rust' | 'Maven';
  manifest: RegExp;
  /** The part of a manifest that bears on what is installed, where that is not all of it. Undefined: it declares nothing. */
  declared?(path: string, text: string): unknown;
  /** What an install usually makes beside a manifest. */
  places: string[];
  /** Its test commands download what they lack by themselves. */
  fetchesOnUse?: true;
  /** The first one that fits a project is used. */
  managers: Manager[];
}

/** Yarn's Plug'n'Play. These lead to its cache by relative paths, so a copy of them leads nowhere. */
export const PNP_FILES = ['.pnp.cjs', '.pnp.js', '.pnp.loader.mjs', '.pnp.data.json'];

const NPM_KEYS = [
  ...['dependencies', 'devDependencies', 'optionalDependencies', 'peerDependencies', 'dependenciesMeta'],
  ...['overrides', 'resolutions', 'workspaces', 'pnpm', 'patchedDependencies', 'trustedDependencies'],
];
const COMPOSER_KEYS = ['require', 'require-dev', 'repositories', 'autoload', 'autoload-dev'];

export function parseManifest(text: string | undefined): Record<string, unknown> | undefined {
  return (parseJson(text?.replace(/^\uFEFF/, '') ?? '') ?? undefined) as Record<string, unknown> | undefined;
}

/** A file that does not parse is taken whole, so that the install gets to say what is wrong with it. */
function declaredInJson(text: string, keys: string[]): unknown {
  const json = parseManifest(text);
  if (!json) return text;
  const entries = keys.filter((key) => Object.keys(json[key] ?? {}).length > 0).map((key) => [key, json[key]]);
  return entries.length > 0 ? entries : undefined;
}

function declaredForPython(path: string, text: string): unknown {
  if (path.endsWith('.toml')) return declaredInPyproject(text);
  if (!path.endsWith('setup.cfg')) return text;
  const sections = text.split(/^(?=\[)/m).filter((section) => section.startsWith('[options'));
  return sections.length > 0 ? sections : undefined;
}

function npmInstall({ isLocked }: InstallScene): string {
  const install = 'npm install --no-save --no-audit --no-fund';
  // `npm ci` itself would throw away the copy of the person's packages, and fetch and build each one again.
  return isLocked
    ? `npm ci --dry-run --ignore-scripts --no-audit >/dev/null && ${install}`
    : `${install} --no-package-lock`;
}

function yarnInstall({ isLocked, read }: InstallScene): string {
  const isClassic = read('.yarnrc.yml') === undefined && !read('yarn.lock')?.includes('\n__metadata:');
  if (!isClassic) return `yarn install ${isLocked ? '--immutable' : '--no-immutable'}`;
  // Its --frozen-lockfile overlooks the manifests of workspaces. A stale lock file shows by being rewritten.
  return `yarn install --non-interactive${isLocked ? '' : ' --pure-lockfile'}`;
}

/** The `name@range` that head its entries. The rest of the file differs between versions of Yarn. */
function rangesInYarnLock(read: InstallScene['read']): string {
  const heads = read('yarn.lock')?.match(/^[^#\s].*(?=:)/gm) ?? [];
  return heads
    .flatMap((head) => head.replaceAll('"', '').split(', '))
    .sort()
    .join();
}

const flags = (flag: string, names: string[]): string => names.map((name) => ` ${flag} ${shellWord(name)}`).join('');

function uvInstall({ isLocked, python: { extras, groups } }: InstallScene): string {
  // Without --inexact it would remove the tools that the person added.
  const sync = `uv sync${isLocked ? ' --locked' : ''} --inexact --all-packages`;
  return `${sync}${flags('--extra', extras)}${flags('--group', groups)}`;
}

function poetryInstall({ python: { extras, groups } }: InstallScene): string {
  const dependencies = `poetry install -n --no-root${flags('--extras', extras)}${flags('--with', groups)}`;
  // Many applications are no package, and do not say so.
  return `${dependencies} && { poetry install -n --only-root || true; }`;
}

function pipInstall({ python: { pipInstalls, hasPip } }: InstallScene): string | undefined {
  const pip = hasPip ? 'python -m pip' : 'uv pip';
  return pipInstalls.map((words) => `${pip} install ${words.map(shellWord).join(' ')}`).join(' && ') || undefined;
}

function composerInstall({ isLocked }: InstallScene): string {
  // `install` alone only warns of a stale lock file.
  return isLocked ? 'composer validate --no-check-all --no-check-publish && composer install -n' : 'composer update -n';
}

/** Maven has no command that only downloads, and works for a project of several modules. */
const maven = (program: string): Manager => ({
  program,
  locks: [],
  install: () => `${program} -B -q -U test-compile`,
  onlyFetches: true,
});

export const ECOSYSTEMS: Ecosystem[] = [
  {
    name: 'JavaScript',
    manifest: /(^|\/)(package\.json|pnpm-workspace\.yaml|patches\/[^/]+\.patch)$/,
    declared: (path, text) => (path.endsWith('package.json') ? declaredInJson(text, NPM_KEYS) : text),
    places: ['node_modules', ...PNP_FILES, '.yarn/cache', '.yarn/unplugged', '.yarn/install-state.gz'],
    // pnpm and bun are told to copy. They would hard-link files that the person's packages are linked to as well.
    managers: [
      {
        program: 'pnpm',
        locks: ['pnpm-lock.yaml'],
        signs: ['node_modules/.modules.yaml', 'pnpm-workspace.yaml'],
        needsSign: true,
        install: ({ isLocked }) =>
          `pnpm install --${isLocked ? '' : 'no-'}frozen-lockfile --package-import-method=clone-or-copy`,
      },
      {
        program: 'yarn',
        locks: ['yarn.lock'],
        signs: ['node_modules/.yarn-integrity', '.yarnrc.yml'],
        needsSign: true,
        install: yarnInstall,
        lockedIn: rangesInYarnLock,
      },
      {
        program: 'bun',
        locks: ['bun.lock', 'bun.lockb'],
        signs: ['bunfig.toml'],
        needsSign: true,
        install: ({ isLocked }) =>
          `bun install ${isLocked ? '--frozen-lockfile' : '--no-save'}${process.platform === 'linux' ? ' --backend=copyfile' : ''}`,
        neverRemoves: true,
      },
      {
        program: 'npm',
        locks: ['package-lock.json', 'npm-shrinkwrap.json'],
        signs: ['node_modules/.package-lock.json'],
        install: npmInstall,
      },
    ],
  },
  {
    name: 'Python',
    manifest:
      /(^|\/)(pyproject\.toml|setup\.(py|cfg)|([\w.-]+[_-])?(requirements|constraints)[\w.-]*\.txt|requirements\/[^/]+\.txt)$/,
    declared: declaredForPython,
    places: ['.venv', 'venv'],
    managers: [
      { program: 'uv', locks: ['uv.lock'], needsSign: true, install: uvInstall },
      { program: 'poetry', locks: ['poetry.lock'], signs: ['poetry.toml'], needsSign: true, install: poetryInstall },
      { program: 'python3', locks: [], install: pipInstall },
    ],
  },
  {
    name: 'Ruby',
    manifest: /(^|\/)(Gemfile|[^/]+\.gemspec)$/,
    places: ['vendor/bundle'],
    managers: [
      {
        program: 'bundle',
        locks: ['Gemfile.lock'],
        install: ({ isLocked }) => `${isLocked ? 'BUNDLE_FROZEN=true ' : ''}bundle install`,
      },
    ],
  },
  {
    name: 'PHP',
    manifest: /(^|\/)composer\.json$/,
    declared: (_, text) => declaredInJson(text, COMPOSER_KEYS),
    places: ['vendor'],
    managers: [{ program: 'composer', locks: ['composer.lock'], install: composerInstall }],
  },
  {
    name: 'Go',
    manifest: /(^|\/)go\.mod$/,
    places: [],
    fetchesOnUse: true,
    managers: [
      { program: 'go', locks: ['go.sum'], install: () => 'go list -deps -test ./... >/dev/null', onlyFetches: true },
    ],
  },
  {
    name: 'Rust',
    manifest: /(^|\/)Cargo\.toml$/,
    places: [],
    fetchesOnUse: true,
    managers: [
      {
        program: 'cargo',
        locks: ['Cargo.lock'],
        install: ({ isLocked }) => `cargo fetch${isLocked ? ' --locked' : ''}`,
      },
    ],
  },
  {
    name: 'Maven',
    manifest: /(^|\/)pom\.xml$/,
    places: [],
    fetchesOnUse: true,
    managers: [maven('mvn'), maven('./mvnw')],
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
