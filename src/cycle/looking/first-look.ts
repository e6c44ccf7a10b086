import { causeIn } from '../../checks/findings/excerpt.ts';
import { mostlyFailsToLoad } from '../../checks/findings/failing-tests.ts';
import { readsBoard } from '../../checks/results.ts';
import type { TestRun } from '../../checks/test-report.ts';
import { namedTests } from '../../gate/test-results.ts';
import { dirtyFiles } from '../../git/status.ts';
import { branchOf, notice, unconfirmedHosts } from '../../loop/loop.ts';
import { checkCommands } from '../../loop/step-start.ts';
import { Refusal } from '../../system/errors.ts';
import { tryGit } from '../../system/git.ts';
import { phrase } from '../../system/templates.ts';
import { codeSpan, count, listSome, oneLine } from '../../system/text.ts';
import type { Survey } from '../../workspace/copy/survey.ts';
import { isOwnOutput, isToolState } from '../../workspace/loop-files.ts';
import type { AtTip } from '../landing/tip.ts';

function checkWords({ result: { command, passed, output }, report }: TestRun): string {
  const tests = namedTests(report);
  const [failed, ran] = [['failed'], ['failed', 'passed']].map(
    (statuses) => tests.filter(({ status }) => statuses.includes(status)).length,
  ) as [number, number];
  const cause = passed ? '' : oneLine(causeIn(output), 120);
  const detail = report ? `${count(ran, 'test')} ran, ${failed} failed, ${tests.length - ran} skipped` : cause;
  return `${codeSpan(oneLine(command, 80))} is ${passed ? 'green' : 'red'}${detail && ` (${detail})`}`;
}

/** A folder stands for its files. */
function copiedNames({ files, installs }: Survey): string[] {
  const folders = [...files.keys()].filter((path) => path.endsWith('/'));
  const alone = [...files.keys()].filter((path) => !folders.some((folder) => path.startsWith(folder)));
  return [...alone, ...folders, ...installs].sort((a, b) => a.split('/').length - b.split('/').length);
}

function suiteTrouble({ report }: TestRun): string | undefined {
  const tests = namedTests(report);
  // One broken conftest.py or set-up file is reported once, and stops every test.
  const noneLoads = tests.length === 0 && report?.tests.some(({ status }) => status === 'failed');
  if (noneLoads || (report && mostlyFailsToLoad(report))) return 'does not load';
  return tests.filter(({ status }) => status === 'skipped').length > tests.length / 2 ? 'is skipped' : undefined;
}

/** Says, once in a run, how the checks stand in the workspace, and what it has and lacks of the person's checkout. */
export async function tellFirstLook({ loop, worker, results }: AtTip): Promise<void> {
  if (worker.ref.kind !== 'private' || !loop.ledger.read().run || worker.cache.hasToldFirstLook) return;
  worker.cache.hasToldFirstLook = true;
  const runs = checkCommands(results.frozen).flatMap((command) =>
    readsBoard(command) ? [] : (results.known.get(command) ?? []),
  );
  const survey = worker.executor.isLocal ? await worker.workspaces.survey() : undefined;
  const suite = results.known.get(results.frozen.settings.tests?.run ?? '');
  const red = results.frozen.settings.verify.filter((command) => results.known.get(command)?.result.passed === false);
  const message = phrase('start.found', {
    checks: runs.map(checkWords).join('; '),
    unguarded: listSome(red.map((command) => codeSpan(oneLine(command, 80)))),
    copied: survey && listSome(copiedNames(survey), 8),
    leftOut:
      survey &&
      listSome(
        survey.leftOut.map(({ path, why }) => `${path} (${why})`),
        8,
      ),
    hosts: listSome(unconfirmedHosts(loop)),
    trouble: suite && suiteTrouble(suite),
  }).trim();
  if (message) notice(loop, message);
}

/**
 * A goal that the last commit meets, while the checkout has changes, is likely to be about those. The new branch goes
 * again, so that the next run starts from whatever the person commits.
 */
export async function verifyGoalIsNotAboutChanges({ loop, worker, status }: AtTip): Promise<void> {
  const { cycles, branch, run } = loop.ledger.read();
  if (worker.ref.kind !== 'private' || cycles > 0 || !run) return;
  const untracked = (await worker.workspaces.survey()).leftOut.flatMap(({ path, why }) =>
    why === 'untracked' && !path.endsWith('.log') && !isToolState(path) && !isOwnOutput(loop.root, path) ? path : [],
  );
  const changes = [...(await dirtyFiles(loop.root)), ...untracked];
  if (changes.length === 0) return;
  if (branch?.base === status.head)
    await tryGit(loop.root, ['update-ref', '-d', `refs/heads/${branchOf(loop)}`, status.head]);
  throw new Refusal(phrase('start.met-without-changes', { files: listSome(changes, 10) }), { name: 'include-changes' });
}
