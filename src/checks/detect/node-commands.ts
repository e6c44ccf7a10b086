import { relative } from 'node:path';
import { shellWord } from '../../system/text.ts';
import { localDependencies } from './local-packages.ts';
import type { DetectedCommands, PackageFile, Project } from './project.ts';

const LOCKS = {
  pnpm: ['pnpm-lock.yaml'],
  yarn: ['yarn.lock'],
  bun: ['bun.lock', 'bun.lockb'],
  npm: ['package-lock.json', 'npm-shrinkwrap.json'],
};
type Manager = keyof typeof LOCKS;

const RUNNERS = { vitest: 'vitest run', jest: 'jest', mocha: 'mocha' };
/** The names that `node --test` looks for. */
const NODE_TEST_FILE = /(^|\/)(test\/.*|test|test-[^/]*|[^/]*[._-]test)\.[cm]?js$/;
const BUILD_SCRIPTS = ['build', 'compile'];
const PLACEHOLDER = /^\s*(echo [^&;|]*((&&|;)\s*exit \d)?|exit \d|true|:|)\s*$/;
/** A check that rewrites files, or never ends, cannot be run after every step. */
const NO_CHECK = /\s--(fix|write|apply|watch)(\s|$)/;

function managerOf(project: Project, file: PackageFile): Manager {
  const managers = Object.keys(LOCKS) as Manager[];
  const lockFolder = project.folderWith(...Object.values(LOCKS).flat());
  const locked = managers.filter((name) => lockFolder && project.folderWith(...LOCKS[name]) === lockFolder);
  const declared = managers.find((name) => file.packageManager.startsWith(`${name}@`));
  return declared ?? locked.find((name) => project.installed(name)) ?? locked[0] ?? 'npm';
}

function setupCommand(project: Project, file: PackageFile, manager: Manager): string | undefined {
  if (!project.installed(manager)) return undefined;
  if (!project.folderWith(...LOCKS[manager])) {
    if (file.dependencies.length === 0) return undefined;
    return manager === 'npm' ? 'npm install --no-package-lock' : `${manager} install`;
  }
  if (manager === 'npm') return 'npm ci';
  const modernYarn = manager === 'yarn' && project.folderWith('.yarnrc.yml');
  return `${manager} install ${modernYarn ? '--immutable' : '--frozen-lockfile'}`;
}

function usableScript({ scripts }: PackageFile, names: string[]): string | undefined {
  return names.find((name) => ![PLACEHOLDER, NO_CHECK].some((bad) => bad.test(scripts[name] ?? '')));
}

/** The package's build, after those of the project's other packages that it loads. A monorepo's own build has them all. */
function buildCommand(project: Project, file: PackageFile, runner: string): string | undefined {
  const buildsAll = file.hasWorkspaces && usableScript(file, BUILD_SCRIPTS);
  const steps: string[] = [];
  // A package manager finds the manifest from a folder below it.
  let here = file.folder;
  for (const each of [...(buildsAll ? [] : localDependencies(project, file)), file]) {
    const script = usableScript(each, BUILD_SCRIPTS);
    if (!script) continue;
    if (each.folder !== here)
      steps.push(`cd ${shellWord(relative(steps.length > 0 ? here : project.cwd, each.folder))}`);
    steps.push(`${runner} run ${script}`);
    here = each.folder;
  }
  return steps.join(' && ') || undefined;
}

export function packageCommands(project: Project): DetectedCommands {
  const file = project.packageFile();
  if (!file) return {};
  const manager = managerOf(project, file);
  // npm runs the scripts of a project that another manager installed.
  const runner = [manager, 'npm'].find((name) => project.installed(name));
  const script = (...names: string[]): string | undefined => {
    const name = usableScript(file, names);
    if (!name || !runner) return undefined;
    return name === 'test' && runner !== 'bun' ? `${runner} test` : `${runner} run ${name}`;
  };
  const local = (program: string, command: string): string | undefined =>
    project.folderWith(`node_modules/.bin/${program}`) && project.installed('npx') ? `npx ${command}` : undefined;
  const library = Object.entries(RUNNERS).find(([name]) => file.dependencies.includes(name));
  const bunTests = runner === 'bun' && project.hasFile(/[._](test|spec)\.[jt]sx?$/) ? 'bun test' : undefined;
  return {
    tests: script('test', 'test:ci', 'test:unit', 'tests') ?? (library ? local(...library) : bunTests),
    lint: script('lint', 'lint:check', 'lint:ci'),
    typecheck:
      script('typecheck', 'type-check', 'check-types', 'check:types', 'test:types', 'tsc') ??
      (project.folderWith('tsconfig.json') === project.cwd ? local('tsc', 'tsc --noEmit') : undefined),
    build: runner && buildCommand(project, file, runner),
    setup: setupCommand(project, file, manager),
  };
}

export function plainNodeCommands(project: Project): DetectedCommands {
  const otherRunner = project.packageFile()?.dependencies.some((name) => Object.hasOwn(RUNNERS, name));
  return !otherRunner && project.installed('node') && project.hasFile(NODE_TEST_FILE) ? { tests: 'node --test' } : {};
}
