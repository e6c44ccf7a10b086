import type { Change } from '../../workspace/workspace.ts';
import type { Selection, TestReport } from '../test-report.ts';

/** The runners that find the affected tests themselves, and the files that they can follow. */
const FOLLOWED: Record<string, RegExp> = {
  vitest: /\.([cm]?[jt]sx?|vue|svelte)$/,
  jest: /\.([cm]?[jt]sx?|vue)$/,
  'go test': /\.go$/,
};
const LOADED = /\.([cm]?[jt]sx?|py)$/;
/** A runner finds these by their name, so no record of imports shows what they reach. */
const STEERS =
  /(^|\/)(conftest\.py|setup\.py|package\.json|\.[^/]+|[^/]*\.(config|conf|setup|workspace)\.\w+|setupTests\.\w+)$|(^|\/)__mocks__\//;
const PROSE = /\.(md|rst|adoc)$|(^|\/)(LICEN[CS]E|AUTHORS|NOTICE)[^/.]*$|^\.github\//i;
const AMONG_TESTS = /(^|\/)(tests?|specs?|__tests__|(__)?fixtures?(__)?|test_?data|templates?)\//;

export function testFilesOf({ tests }: TestReport): Set<string> {
  return new Set(tests.flatMap(({ file }) => file ?? []));
}

/** The files that load any of these, however indirectly, and they themselves. */
function reaching(paths: string[], loads: Record<string, string[]>): Set<string> {
  const loaders = new Map<string, string[]>();
  for (const [file, loaded] of Object.entries(loads))
    for (const path of loaded) if (!loaders.get(path)?.push(file)) loaders.set(path, [file]);
  const reached = new Set(paths);
  for (const path of reached) for (const file of loaders.get(path) ?? []) reached.add(file);
  return reached;
}

/** The changes that a test can meet. A snapshot stands for its test, and documentation for nothing. */
export function relevantChanges(changes: Change[]): Change[] {
  return changes
    .filter(({ path }) => !PROSE.test(path) || AMONG_TESTS.test(path))
    .map((change) => {
      const test = change.path.replace(/(^|\/)__snapshots__\/(.+)\.snap$/, '$1$2');
      return test === change.path ? change : { path: test, kind: 'modified' };
    });
}

export function isPlaceableByName({ path }: Change): boolean {
  return !STEERS.test(path) && /\.(?!json$|lock$|ya?ml$|toml$|ini$|cfg$|txt$|mod$|sum$)\w+$/.test(path);
}

/** The tests that these changes can reach, going by the last report. Undefined where a change cannot be placed. */
export function selectionFor(report: TestReport, changes: Change[]): Selection | undefined {
  const { loads = {}, runners, tests } = report;
  // A test with no file could be deleted unseen.
  if (!report.complete || tests.some(({ file }) => !file)) return undefined;
  const files = testFilesOf(report);
  const loaded = new Set([...Object.keys(loads), ...Object.values(loads).flat()]);
  const isFollowed = (path: string): boolean => runners.some((runner) => FOLLOWED[runner]?.test(path));
  const isPlaced = ({ path, kind }: Change): boolean => {
    if (STEERS.test(path)) return false;
    if (files.has(path) || loaded.has(path)) return true;
    return isFollowed(path) ? kind !== 'deleted' : kind === 'added' && loaded.size > 0 && LOADED.test(path);
  };
  if (!changes.every(isPlaced)) return undefined;
  const changed = changes.map(({ path }) => path);
  const reached = reaching(changed, loads);
  const withTests = new Set(
    tests.flatMap(({ file, wholeFile, status }) => (wholeFile && status === 'passed' ? [] : (file ?? []))),
  );
  // What no test file loads was loaded for all of them, as a set-up file is.
  const byOthers = new Set(Object.entries(loads).flatMap(([file, paths]) => paths.filter((path) => path !== file)));
  const isShared = (file: string): boolean => file in loads && !files.has(file) && !byOthers.has(file);
  if ([...reached].some(isShared)) return undefined;
  const isUnloaded = changes.some(({ path, kind }) => kind !== 'added' && !files.has(path) && !loaded.has(path));
  const skip = isUnloaded ? [] : [...withTests].filter((file) => file in loads && !reached.has(file));
  return { changed, skip };
}
