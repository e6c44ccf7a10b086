import { basename, dirname } from 'node:path';
import { declaresTests } from '../../syntax/tests.ts';
import type { Change } from '../../workspace/workspace.ts';
import type { Submission } from '../submission.ts';
import { once } from '../submission.ts';

/** `inline` is a source file that may have its tests inside. `script` is a check's own script that is not protected. */
type Role = 'test' | 'inline' | 'snapshot' | 'fixture' | 'settings' | 'script';
export type Edit = Change & { role: Role };

const TEST_NAME =
  /\.(test|spec)\.[a-z]+$|_(test\.(go|py|rb|exs)|spec\.rb)$|^test_.*\.(py|rb)$|[a-z](Tests?|Spec)\.(java|kt|cs|php|swift|scala)$|\.(t|bats)$/;
/** A product's own module may have such a name too: run-tests.ts, test-report.ts. */
const MAYBE_TEST_NAME = /[._-](test|spec)s?\.[a-z]+$|^tests?[._-].*[a-z]$/;
const CODE =
  /\.([cm]?[jt]sx?|py|go|rs|rb|sh|bash|java|kt|cs|php|swift|scala|c|cc|cpp|h|pl|t|bats|lua|exs?|vue|svelte)$/;
const SOURCE_FOLDER = /(^|\/)(src|lib|app|cmd|pkg|internal)\//;
const TEST_FOLDER = /(^|\/)(tests?|specs?|__tests__|e2e)\//;
const FIXTURE = /(^|\/)(__mocks__|(__)?fixtures?(__)?|test[_-]?data)\/|\.fixtures?\./i;
/** The tests of a module named utils have such a name too. */
const TEST_HELPER = /(^|\/)test[_-]?(util|helper|support|setup)s?[./]/i;
const EXPECTED_OUTPUT = /(^|[/._-])(expected|golden)([/._-]|$)/i;
const HELPER_NAME = /helper|assert|expect|matcher/i;
const USES_ASSERTIONS = /['"]((node:)?(assert(\/strict)?|test)|vitest|chai|@jest\/globals|testing)['"]|^import pytest/m;
const CHECK_SCRIPT = /(^|[^a-z])(checks?|tests?|lint|typecheck|bench(marks?)?|verify|ci|smoke|e2e)([^a-z]|$)/i;
const SNAPSHOT = /\.(snap|snapshot|ambr|golden)$|(^|\/)(__snapshots__|tap-snapshots)\//;
const SETTINGS_NAMES = [
  /^(package\.json|\.npmrc|\.yarnrc(\.yml)?|bunfig\.toml|deno\.jsonc?|node\.config\.json)$/,
  /^(vite|vitest|jest|ava|playwright|karma|babel|eslint|prettier|stylelint)\.([\w-]+\.)?(config|conf|workspace|projects|setup)\./,
  /^\.(mocharc|taprc|c8rc|nycrc|babelrc|swcrc|eslint|prettier|stylelint|oxlintrc|golangci|rspec|rubocop|shellcheckrc|markdownlint)/,
  /^([tj]sconfig.*\.json|biome\.jsonc?|mocha\.opts|setupTests\.\w+|phpunit\.xml.*)$/,
  /^\.?(pytest\.(ini|toml)|tox\.ini|setup\.cfg|pyproject\.toml|ruff\.toml|mypy\.ini|flake8|coveragerc|pylintrc)$/,
  /^(pyrightconfig\.json|sitecustomize\.py|Cargo\.toml|\.?(clippy|rustfmt)\.toml|nextest\.toml)$/,
];
const MAKEFILE = /^(GNUmakefile|[Mm]akefile|[Jj]ustfile|.*\.mk)$/;

export function isCode(path: string): boolean {
  return CODE.test(path);
}

export function looksLikeTest(path: string): boolean {
  const name = basename(path);
  return isCode(path) && (TEST_NAME.test(name) || (MAYBE_TEST_NAME.test(name) && !SOURCE_FOLDER.test(path)));
}

export function looksLikeFixture(path: string): boolean {
  return FIXTURE.test(path) || TEST_HELPER.test(path) || TEST_FOLDER.test(path) || EXPECTED_OUTPUT.test(path);
}

export function isSnapshot(path: string): boolean {
  return SNAPSHOT.test(path);
}

/** A snapshot, or another file of the output that a test expects. */
export function holdsAnswers(path: string): boolean {
  return isSnapshot(path) || EXPECTED_OUTPUT.test(path);
}

export function isSettings(path: string): boolean {
  if (path.endsWith('cache')) return false;
  return SETTINGS_NAMES.some((pattern) => pattern.test(basename(path))) || /\.cargo\/config(\.toml)?$/.test(path);
}

/** What loads, or fails to, as one: a Go package, else a file. */
export function unitOf(file: string | undefined): string | undefined {
  return file?.endsWith('.go') ? dirname(file) : file;
}

/** What the run before the step says of the files: which had named tests, and which failed as a whole. */
interface Evidence {
  tested: Set<string>;
  unloaded: Set<string>;
  commands: string[];
}

async function roleOfCode(
  path: string,
  text: () => string,
  { tested, unloaded, commands }: Evidence,
): Promise<Role | undefined> {
  const name = basename(path);
  if (name === 'conftest.py') return /def pytest_|collect_ignore/.test(text()) ? 'settings' : 'fixture';
  if (TEST_NAME.test(name)) return 'test';
  const amongTests = TEST_FOLDER.test(path) || looksLikeTest(path);
  if (path.endsWith('.rs')) return amongTests || /(^|_)tests?\.rs$/.test(name) ? 'test' : 'inline';
  if (tested.has(path)) return !amongTests && />>> |import\.meta\.vitest/.test(text()) ? 'inline' : 'test';
  if (amongTests)
    return tested.size === 0 || unloaded.has(path) || (await declaresTests(path, text())) ? 'test' : 'fixture';
  const isCalled = commands.some((command) => command.split(/[\s/;&|'"]/).includes(name));
  if (isCalled && CHECK_SCRIPT.test(path) && !SOURCE_FOLDER.test(path)) return 'script';
  return HELPER_NAME.test(name) && USES_ASSERTIONS.test(text()) ? 'fixture' : undefined;
}

async function roleOf(path: string, text: () => string, evidence: Evidence): Promise<Role | undefined> {
  if (isSnapshot(path)) return 'snapshot';
  const isHelper = TEST_HELPER.test(path) && !(TEST_NAME.test(basename(path)) && (await declaresTests(path, text())));
  if ((FIXTURE.test(path) || isHelper) && !evidence.tested.has(path)) return 'fixture';
  if (isSettings(path)) return 'settings';
  if (MAKEFILE.test(basename(path)))
    return evidence.commands.some((command) => /\b(make|just)\b/.test(command)) ? 'settings' : undefined;
  if (isCode(path)) return roleOfCode(path, text, evidence);
  return looksLikeFixture(path) ? 'fixture' : undefined;
}

/** The changes to files that say what passing means, rather than to the code under test. */
export const changesToChecks: (submission: Submission) => Promise<Edit[]> = once(
  async ({ changes, before, frozen, newFile }) => {
    const tests = before.report?.tests ?? [];
    const evidence = {
      tested: new Set(tests.flatMap(({ file, wholeFile }) => (file && !wholeFile ? file : []))),
      unloaded: new Set(
        tests.flatMap(({ file, wholeFile, status }) => (file && wholeFile && status === 'failed' ? file : [])),
      ),
      commands: [...Object.keys(before.passed), frozen.settings.score?.run ?? ''],
    };
    const edits: Edit[] = [];
    for (const change of changes) {
      const role = await roleOf(change.path, () => newFile(change.path)?.toString() ?? '', evidence);
      if (role) edits.push({ ...change, role });
    }
    return edits;
  },
);
