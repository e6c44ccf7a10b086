import { isAbsolute } from 'node:path';
import type { DetectedCommands, Project } from './project.ts';

export const PYTHON_SETTINGS: string[] = ['pyproject.toml', 'setup.cfg', 'tox.ini'];
const PYTHON_MANAGERS = [
  { name: 'uv', lock: 'uv.lock', setup: 'uv sync --frozen' },
  { name: 'poetry', lock: 'poetry.lock', setup: 'poetry install' },
];

export function pythonCommands(project: Project): DetectedCommands {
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
  // A test runner outside a venv has none of the project's packages, which tox installs.
  const tox = /^\[(testenv|tool\.tox)/m.test(settings) && project.installed('tox') ? 'tox -e py' : undefined;
  const usesRuff = /^\[tool\.ruff/m.test(settings) || project.folderWith('ruff.toml', '.ruff.toml');
  const usesMypy = /^\[(tool\.)?mypy/m.test(settings) || project.folderWith('mypy.ini', '.mypy.ini');
  return {
    // Without the flag, Django asks what to do with the test database of a run that was cut short.
    tests: isDjango
      ? tool('python3', ' manage.py test --noinput', 'django')
      : venv || manager
        ? (pytest ?? tox)
        : (tox ?? pytest),
    lint: usesRuff ? tool('ruff', ' check .') : undefined,
    typecheck: usesMypy ? tool('mypy', ' .') : undefined,
    setup: manager?.setup,
  };
}
