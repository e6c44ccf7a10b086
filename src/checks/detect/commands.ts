import { isAbsolute } from 'node:path';
import { packageCommands, plainNodeCommands } from './node-commands.ts';
import { type DetectedCommands, Project } from './project.ts';

export type { DetectedCommands };

const PYTHON_SETTINGS = ['pyproject.toml', 'setup.cfg', 'tox.ini'];
const PYTHON_MANAGERS = [
  { name: 'uv', lock: 'uv.lock', setup: 'uv sync --frozen' },
  { name: 'poetry', lock: 'poetry.lock', setup: 'poetry install' },
];

function pythonCommands(project: Project): DetectedCommands {
  const settings = PYTHON_SETTINGS.map((name) => project.read(name)).join('\n');
  const manager = PYTHON_MANAGERS.find(({ name, lock }) => project.folderWith(lock) && project.installed(name));
  // A tool from outside the project's venv would not find its packages.
  const venv = ['.venv/bin', 'venv/bin', project.activeVenvPrograms()].find(
    (folder) => folder && project.installed(`${folder}/python`),
  );
  const inVenv = (name: string): string | undefined => {
    if (!project.installed(venv ? `${venv}/${name}` : name)) return undefined;
    return !venv || isAbsolute(venv) ? name : `${venv}/${name}`;
  };
  const tool = (name: string, args = '', lockedAs = name): string | undefined => {
    const isLocked = manager && project.read(manager.lock).includes(`name = "${lockedAs}"`);
    const program = isLocked ? `${manager.name} run ${name}` : inVenv(name);
    return program && `${program}${args}`;
  };
  const hasPytestSettings = /^\[(tool[.:])?pytest/m.test(settings) || project.folderWith('pytest.ini', 'conftest.py');
  const isDjango = project.folderWith('manage.py') === project.cwd && !hasPytestSettings;
  const usesPytest = hasPytestSettings || project.hasFile(/(^|\/)(test_[^/]*|[^/]*_test)\.py$/);
  const pytest = usesPytest ? tool('pytest') : undefined;
  const usesRuff = /^\[tool\.ruff/m.test(settings) || project.folderWith('ruff.toml', '.ruff.toml');
  const usesMypy = /^\[(tool\.)?mypy/m.test(settings) || project.folderWith('mypy.ini', '.mypy.ini');
  return {
    // Without the flag, Django asks what to do with the test database of a run that was cut short.
    tests: isDjango ? tool('python3', ' manage.py test --noinput', 'django') : pytest,
    lint: usesRuff ? tool('ruff', ' check .') : undefined,
    typecheck: usesMypy ? tool('mypy', ' .') : undefined,
    setup: manager?.setup,
  };
}

function goCommands(project: Project): DetectedCommands {
  if (!project.folderWith('go.mod') || !project.installed('go')) return {};
  // Without `-o`, a module with one package would get its program written among the sources.
  return { tests: 'go test ./...', lint: 'go vet ./...', build: 'go build -o /dev/null ./...' };
}

function cargoCommands(project: Project): DetectedCommands {
  if (!project.folderWith('Cargo.toml') || !project.installed('cargo')) return {};
  // Without the flag cargo stops at the first test binary that fails, and the tests of the others are not seen.
  return { tests: 'cargo test --no-fail-fast', build: 'cargo build' };
}

function mavenCommands(project: Project): DetectedCommands {
  // Maven does not look further up. The wrapper runs the version that the project asks for.
  const maven =
    project.folderWith('pom.xml') === project.cwd && ['./mvnw', 'mvn'].find((name) => project.installed(name));
  return maven ? { tests: `${maven} -B test`, build: `${maven} -B -q -DskipTests package` } : {};
}

function makeCommands(project: Project): DetectedCommands {
  const makefile = project.installed('make') ? project.makefile() : '';
  const targets = [...makefile.matchAll(/^(\w[\w .-]*):(?!:?=)/gm)].flatMap(([, names = '']) => names.split(' '));
  const target = (...names: string[]): string | undefined => {
    const name = names.find((candidate) => targets.includes(candidate));
    return name && `make ${name}`;
  };
  return {
    tests: target('test', 'tests', 'check'),
    lint: target('lint'),
    typecheck: target('typecheck', 'type-check'),
    build: target('build'),
  };
}

/** The project's own commands, for use in `cwd`. Reads files only, and names only programs that are installed. */
export function detectCommands(cwd: string, root: string, path?: string): DetectedCommands {
  const project = new Project(cwd, root, path);
  // In a repository of several languages, the one whose manifest is nearest comes first.
  const languages = [
    { detect: packageCommands, folder: project.folderWith('package.json') },
    { detect: cargoCommands, folder: project.folderWith('Cargo.toml') },
    { detect: goCommands, folder: project.folderWith('go.mod') },
    { detect: mavenCommands, folder: project.folderWith('pom.xml') },
    { detect: pythonCommands, folder: project.folderWith(...PYTHON_SETTINGS, 'pytest.ini', 'setup.py', 'manage.py') },
  ].sort((a, b) => (b.folder?.length ?? 0) - (a.folder?.length ?? 0));
  const declared = languages.filter(({ folder }) => folder).map(({ detect }) => detect);
  const commands: DetectedCommands = {};
  for (const detect of new Set([...declared, makeCommands, pythonCommands, plainNodeCommands])) {
    const found = detect(project);
    for (const kind of ['tests', 'lint', 'typecheck', 'build', 'setup'] as const) {
      if (found[kind]) commands[kind] ??= found[kind];
    }
  }
  return commands;
}
