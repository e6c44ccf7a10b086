import { shortHash } from '../../system/hash.ts';
import { clip, codeSpan, count, fenced, oneLine } from '../../system/text.ts';
import type { TestCase, TestReport, TestRun } from '../test-report.ts';
import { normaliseError, thrownError } from './failure-cause.ts';
import type { Finding, SourceResult } from './finding.ts';
import { word } from './finding.ts';

const SMALLEST_GROUP = 5;
const LISTED_TESTS = 10;
const FAILURE_BYTES = 2500;

/** A fingerprint's first digit tells its kind, since each kind is gone by another rule. */
const KIND = { test: '1', file: '2', cause: '3', package: '4' } as const;

function fingerprintOf(kind: keyof typeof KIND, key: string): string {
  return KIND[kind] + shortHash('tests', key).slice(1);
}

export function testFingerprint(id: string): string {
  return fingerprintOf('test', id);
}

/**
 * What fails to compile may have no tests of its own to appear: a Rust module, or a Go package without
 * test files, which is named by its import path alone. A linter in the test command is like them.
 */
function isPackage({ file, name }: TestCase): boolean {
  return file ? file.endsWith('.rs') : /^[\w.-]+(?:\/[\w.~-]+)+$|^the linter /.test(name);
}

function ownFingerprint(test: TestCase): string {
  if (!test.wholeFile) return testFingerprint(test.id);
  return fingerprintOf(isPackage(test) ? 'package' : 'file', test.file ?? test.name);
}

function toFinding(fingerprint: string, tests: TestCase[], error?: string): Finding[] {
  const [first] = tests;
  if (!first) return [];
  const listed = tests
    .slice(0, LISTED_TESTS)
    .map(({ name, file }) => (file && file !== name ? `${file}: ${name}` : name));
  const words = word(error ? 'test-cause' : first.wholeFile ? 'test-file' : 'test', error ?? first.name, {
    test: codeSpan(oneLine(first.name, 500)),
    file: first.file && codeSpan(first.file),
    failure: first.failure && fenced(clip(first.failure, FAILURE_BYTES)),
    command: first.command && fenced(first.command, 'sh'),
    failures: count(tests.length, 'failure'),
    tests: fenced(listed.map((line) => oneLine(line)).join('\n')),
    more: tests.length - listed.length,
  });
  const files = [...new Set(tests.flatMap(({ file }) => file ?? []))];
  const check = first.command ? { check: first.command } : {};
  return [{ source: 'tests', fingerprint, ...words, files, tests: tests.map(({ id }) => id), ...check }];
}

function groupBy(tests: TestCase[], keyOf: (test: TestCase) => string | undefined): Map<string, TestCase[]> {
  const groups = new Map<string, TestCase[]>();
  for (const test of tests) {
    const key = keyOf(test);
    if (key && !groups.get(key)?.push(test)) groups.set(key, [test]);
  }
  return groups;
}

function causeFingerprint(test: TestCase): string | undefined {
  const error = thrownError(test);
  return error && fingerprintOf('cause', normaliseError(error));
}

/** More of the suite's files fail to load than load, which is likely to have one cause. */
export function mostlyFailsToLoad({ tests }: TestReport): boolean {
  const unloaded = tests.filter(({ wholeFile, status }) => wholeFile && status === 'failed');
  const loaded = new Set(tests.filter(({ wholeFile }) => !wholeFile).map(({ file }) => file));
  return unloaded.length > Math.max(2, loaded.size);
}

const NOT_LOADING = fingerprintOf('cause', 'most of the suite does not load');

function findingsOf(report: TestReport, failed: TestCase[], known: ReadonlySet<string>): Finding[] {
  const unloaded = failed.filter((test) => test.wholeFile && !known.has(ownFingerprint(test)));
  const [first] = unloaded;
  if (!first || !(mostlyFailsToLoad(report) || known.has(NOT_LOADING))) return findingsByCause(failed, known);
  const rest = failed.filter((test) => !unloaded.includes(test));
  const error = thrownError(first) ?? 'the test file does not load';
  return [...toFinding(NOT_LOADING, unloaded, error), ...findingsByCause(rest, known)];
}

function findingsByCause(failed: TestCase[], known: ReadonlySet<string>): Finding[] {
  const withoutCard = failed.filter((test) => !known.has(ownFingerprint(test)));
  const groups = [...groupBy(withoutCard, causeFingerprint)].filter(
    ([fingerprint, tests]) => tests.length >= SMALLEST_GROUP || known.has(fingerprint),
  );
  const grouped = new Set(groups.flatMap(([, tests]) => tests));
  // What stops many tests comes first, so that a cap on new cards does not leave it out.
  const alone = failed.filter((test) => !grouped.has(test)).sort((a, b) => +!a.wholeFile - +!b.wholeFile);
  return [
    ...groups.flatMap(([fingerprint, tests]) => toFinding(fingerprint, tests, tests[0] && thrownError(tests[0]))),
    ...[...groupBy(alone, ownFingerprint)].flatMap(([fingerprint, tests]) => toFinding(fingerprint, tests)),
  ];
}

function ran({ wholeFile, status }: TestCase): boolean {
  return !wholeFile && (status === 'passed' || status === 'failed');
}

/** The files of which a named test ran. Where a runner names no file, a suite or a package stands in. */
function loadedFiles({ tests }: TestReport): Set<string> {
  const holders = ({ file, name }: TestCase): string[] =>
    file ? [file] : [...name.matchAll(/ /g)].map(({ index }) => name.slice(0, index));
  return new Set([...new Set(tests.filter(ran).flatMap(holders))].map((file) => fingerprintOf('file', file)));
}

function goneTest(
  report: TestReport,
  failed: TestCase[],
  findings: Finding[],
): Pick<SourceResult, 'isGone' | 'wasRemoved'> {
  const sawEverything = report.complete && !failed.some(({ wholeFile }) => wholeFile);
  const someRan = report.tests.some(ran);
  const lastResults = new Set([...findings.map(({ fingerprint }) => fingerprint), ...failed.map(ownFingerprint)]);
  // Hashing every test of a large suite can wait until a card asks for it.
  let statuses: Map<string, TestCase['status']> | undefined;
  let loaded: Set<string> | undefined;
  const statusOf = (fingerprint: string): TestCase['status'] | undefined => {
    statuses ??= new Map(report.tests.map(({ id, status }) => [testFingerprint(id), status]));
    return statuses.get(fingerprint);
  };
  const isGone = (fingerprint: string): boolean => {
    if (lastResults.has(fingerprint)) return false;
    if (fingerprint.startsWith(KIND.cause) || fingerprint.startsWith(KIND.package)) return sawEverything && someRan;
    if (fingerprint.startsWith(KIND.file)) {
      loaded ??= loadedFiles(report);
      return loaded.has(fingerprint);
    }
    const status = statusOf(fingerprint);
    return status ? status === 'passed' : sawEverything;
  };
  return { isGone, wasRemoved: (fingerprint) => fingerprint.startsWith(KIND.test) && !statusOf(fingerprint) };
}

/** `known` holds the fingerprints on the board: what has a card keeps it, as a group or alone. */
export function findFailingTests({ result, report }: TestRun, known: ReadonlySet<string>): SourceResult {
  const command = codeSpan(oneLine(result.command));
  if (!report) {
    const problem = `The output of ${command} could not be read test by test. Have it write JUnit XML, and name the file under discovery in GOAL.md.`;
    return { findings: [], isGone: () => false, problem };
  }
  // Files end in any order, and the cards should not.
  const failed = report.tests
    .filter(({ status }) => status === 'failed')
    .sort((a, b) => (a.file ?? '').localeCompare(b.file ?? '', 'en'));
  const findings = findingsOf(report, failed, known);
  const problem = report.complete ? {} : { problem: `${command} ended before all of its tests had run.` };
  return { findings, ...goneTest(report, failed, findings), ...problem };
}
