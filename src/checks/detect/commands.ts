import { packageCommands, plainNodeCommands } from './node-commands.ts';
import { type DetectedCommands, Project } from './project.ts';
import { PYTHON_SETTINGS, pythonCommands } from './python-commands.ts';

export type { DetectedCommands };

const GRADLE_FILES = ['settings.gradle', 'settings.gradle.kts', 'build.gradle', 'build.gradle.kts'];
const PHPUNIT_FILES = ['phpunit.xml', 'phpunit.xml.dist', 'phpunit.dist.xml'];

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

function gradleCommands(project: Project): DetectedCommands {
  const gradle =
    project.folderWith(...GRADLE_FILES) === project.cwd &&
    ['./gradlew', 'gradle'].find((name) => project.installed(name));
  // A test task that is up to date or cached writes no report, and a daemon would outlive its workspace.
  return gradle ? { tests: `${gradle} --no-daemon --no-build-cache --continue cleanTest test` } : {};
}

function rubyCommands(project: Project): DetectedCommands {
  const isBundled = project.folderWith('Gemfile') && project.installed('bundle');
  const tool = (name: string, args = ''): string | undefined =>
    isBundled ? `bundle exec ${name}${args}` : project.installed(name) ? `${name}${args}` : undefined;
  if (project.hasFile(/^spec\/.*_spec\.rb$/)) return { tests: tool('rspec') };
  if (!project.hasFile(/^test\/.*\.rb$/)) return {};
  if (project.installed('bin/rails')) return { tests: 'bin/rails test' };
  return /TestTask|task :test/.test(project.read('Rakefile')) ? { tests: tool('rake', ' test') } : {};
}

function phpCommands(project: Project): DetectedCommands {
  if (project.folderWith(...PHPUNIT_FILES) !== project.cwd) return {};
  return { tests: ['vendor/bin/pest', 'vendor/bin/phpunit', 'phpunit'].find((name) => project.installed(name)) };
}

function cmakeCommands(project: Project): DetectedCommands {
  const hasTests =
    project.folderWith('CMakeLists.txt') === project.cwd &&
    /enable_testing|include\s*\(\s*CTest/i.test(project.read('CMakeLists.txt'));
  if (!hasTests || !project.installed('ctest')) return {};
  return { tests: 'cmake -S . -B build && cmake --build build && ctest --test-dir build --output-on-failure' };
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
    // The package.json of a Rails or Laravel application is only for its assets.
    { detect: rubyCommands, folder: project.folderWith('Gemfile', 'Rakefile', '.rspec') },
    { detect: phpCommands, folder: project.folderWith(...PHPUNIT_FILES) },
    { detect: packageCommands, folder: project.folderWith('package.json') },
    { detect: cargoCommands, folder: project.folderWith('Cargo.toml') },
    { detect: goCommands, folder: project.folderWith('go.mod') },
    { detect: mavenCommands, folder: project.folderWith('pom.xml') },
    { detect: gradleCommands, folder: project.folderWith(...GRADLE_FILES) },
    { detect: pythonCommands, folder: project.folderWith(...PYTHON_SETTINGS, 'pytest.ini', 'setup.py', 'manage.py') },
    { detect: cmakeCommands, folder: project.folderWith('CMakeLists.txt') },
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
