import { asChanges } from '../../checks/affected/run.ts';
import { excerptOf } from '../../checks/findings/excerpt.ts';
import type { TestCase, TestRun } from '../../checks/test-report.ts';
import { byId, failures, namedTests } from '../../gate/test-results.ts';
import { otherCopy, resultsIn } from '../../loop/other-versions.ts';
import { tryGit } from '../../system/git.ts';
import { tidyAfterChecks } from '../judging/check-artifacts.ts';
import type { AtTip } from '../landing/tip.ts';

export interface Culprit {
  commit: string;
  /** What passed before it, and the suspects that fail with it. */
  lost: string[];
  failed: TestCase[];
}

/** Stands for a suite that fails with no test to blame. */
export function wholeSuite({ result }: TestRun): TestCase {
  return { id: '', name: result.command, status: 'failed', wholeFile: true, failure: excerptOf(result.output, 2000) };
}

function failingIn(run: TestRun | undefined, suspects: TestCase[]): TestCase[] {
  const failed = byId(failures(run?.report));
  return suspects.filter(({ id }) => (id ? failed.has(id) : run?.result.passed === false));
}

/** Finds the commit with which each suspect began to fail, in a workspace that runs only the suspects' files. */
export async function bisect(tip: AtTip, since: string, earlier: TestRun, suspects: TestCase[]): Promise<Culprit[]> {
  const listed = await tryGit(tip.loop.root, [
    'rev-list',
    '--first-parent',
    '--reverse',
    `${since}..${tip.status.head}`,
  ]);
  const commits = [since, ...listed.stdout.split('\n').filter(Boolean)];
  if (commits.length === 1) return [];
  await tidyAfterChecks(tip);
  const copy = otherCopy(tip.loop, tip.worker);
  const files = suspects.flatMap(({ file }) => file ?? []);
  let basis = files.length === suspects.length ? { earlier, changes: asChanges(files) } : undefined;
  const runs = new Map<number, TestRun | undefined>();
  const runAt = async (index: number): Promise<TestRun | undefined> => {
    const commit = commits[index] ?? since;
    const label = `to find what broke, on ${commit.slice(0, 7)}`;
    if (!runs.has(index))
      runs.set(index, await (await resultsIn(tip, copy, commit, { label })).lookingAt(undefined, basis).tests());
    return runs.get(index);
  };
  const failedAtStart = failingIn(await runAt(0), suspects);
  const fresh = suspects.filter((test) => !failedAtStart.includes(test));
  const last = commits.length - 1;
  if (fresh.length > 0 && basis && failingIn(await runAt(last), fresh).length === 0) {
    // They fail only beside other tests.
    basis = undefined;
    runs.clear();
  }
  const culprits: Culprit[] = [];
  let open = fresh.length > 0 ? failingIn(await runAt(last), fresh) : [];
  for (let good = 0; open.length > 0; ) {
    let bad = last;
    while (bad - good > 1) {
      const middle = (good + bad) >> 1;
      if (failingIn(await runAt(middle), open).length > 0) bad = middle;
      else good = middle;
    }
    const [failed, before] = [failingIn(await runAt(bad), open), await runAt(good)];
    const isLost = (test: TestCase): boolean =>
      test.status === 'passed' &&
      failed.some(({ id, file, wholeFile }) => id === test.id || (wholeFile && file === test.file));
    const lost = namedTests(before?.report)
      .filter(isLost)
      .map(({ id }) => id);
    // A test that was written red was never broken.
    if (lost.length > 0 || failed.some(({ id }) => id === ''))
      culprits.push({ commit: commits[bad] ?? '', lost, failed });
    open = open.filter((test) => !failed.includes(test));
    good = bad;
  }
  return culprits;
}
