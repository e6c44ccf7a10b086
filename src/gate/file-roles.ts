import { basename } from 'node:path';
import type { Change } from '../workspace/workspace.ts';
import type { Submission } from './submission.ts';

/** `inline` is a source file with its tests inside, as in Rust. */
export type Role = 'test' | 'inline' | 'snapshot' | 'fixture' | 'settings';

const TEST_NAME =
  /[._-](test|spec)s?\.[a-z]+$|^tests?[._-].*[a-z]$|[a-z](Tests?|Spec)\.(java|kt|cs|php|swift|scala)$|\.(t|bats)$/;
const CODE =
  /\.([cm]?[jt]sx?|py|go|rs|rb|sh|bash|java|kt|cs|php|swift|scala|c|cc|cpp|h|pl|t|bats|lua|exs?|vue|svelte)$/;
const TEST_FOLDER = /(^|\/)(tests?|specs?|__tests__|e2e)\//;
const FIXTURE_FOLDER = /(^|\/)(__mocks__|(__)?fixtures?(__)?|testdata)\//;
const SNAPSHOT = /\.(snap|snapshot|ambr|golden)$|(^|\/)(__snapshots__|tap-snapshots)\//;
const SETTINGS_NAMES = [
  /^(package\.json|\.npmrc|\.yarnrc(\.yml)?|bunfig\.toml|deno\.jsonc?|node\.config\.json)$/,
  /^(vite|vitest|jest|ava|playwright|karma|babel|eslint|prettier|stylelint)\.(config|conf|workspace|projects|setup)\./,
  /^\.(mocharc|taprc|c8rc|nycrc|babelrc|swcrc|eslint|prettier|stylelint|oxlintrc|golangci|rspec|rubocop)/,
  /^([tj]sconfig.*\.json|biome\.jsonc?|mocha\.opts|setupTests\.\w+|phpunit\.xml.*)$/,
  /^\.?(pytest\.(ini|toml)|tox\.ini|setup\.cfg|pyproject\.toml|ruff\.toml|mypy\.ini|flake8|coveragerc|pylintrc)$/,
  /^(pyrightconfig\.json|sitecustomize\.py|Cargo\.toml|\.?(clippy|rustfmt)\.toml|nextest\.toml)$/,
];
const MAKEFILE = /^(GNUmakefile|[Mm]akefile|[Jj]ustfile|.*\.mk)$/;

export function isCode(path: string): boolean {
  return CODE.test(path);
}

export function looksLikeTest(path: string): boolean {
  return isCode(path) && TEST_NAME.test(basename(path));
}

function roleOf(path: string, submission: Submission, reported: Set<string | undefined>): Role | undefined {
  const name = basename(path);
  const text = (): string => submission.newFile(path)?.toString() ?? '';
  if (SNAPSHOT.test(path)) return 'snapshot';
  if (FIXTURE_FOLDER.test(path)) return 'fixture';
  if (SETTINGS_NAMES.some((pattern) => pattern.test(name)) || path.endsWith('.cargo/config.toml')) return 'settings';
  if (MAKEFILE.test(name))
    return Object.keys(submission.before.passed).some((command) => /\b(make|just)\b/.test(command))
      ? 'settings'
      : undefined;
  if (name === 'conftest.py') return /def pytest_|collect_ignore/.test(text()) ? 'settings' : 'fixture';
  if (looksLikeTest(path)) return 'test';
  if (reported.has(path)) {
    if (TEST_FOLDER.test(path)) return 'test';
    if (path.endsWith('.rs')) return 'inline';
    // Doctests and in-source tests cannot be told from the code that they test.
    return />>> |import\.meta\.vitest/.test(text()) || path.endsWith('.go') ? undefined : 'test';
  }
  if (!TEST_FOLDER.test(path)) return undefined;
  return isCode(path) && !submission.before.report ? 'test' : 'fixture';
}

/** The changes to files that say what passing means, rather than to the code under test. */
export function changesToChecks(submission: Submission): (Change & { role: Role })[] {
  const reported = new Set(
    submission.before.report?.tests.filter(({ wholeFile }) => !wholeFile).map(({ file }) => file),
  );
  return submission.changes.flatMap((change) => {
    const role = roleOf(change.path, submission, reported);
    return role ? { ...change, role } : [];
  });
}

export function linesOf(content: Buffer | undefined): string[] {
  return (content?.toString() ?? '')
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
}

/** The lines of the first that the second lacks. */
export function linesMissing(lines: string[], from: string[]): string[] {
  const present = new Set(from);
  return lines.filter((line) => !present.has(line));
}
