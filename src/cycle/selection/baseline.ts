import { labelOf } from '../../cards/label.ts';
import { asChanges, selects } from '../../checks/affected/run.ts';
import { findFailingTests } from '../../checks/findings/failing-tests.ts';
import type { CheckResults, Knowledge } from '../../checks/results.ts';
import type { TestCase, TestRun } from '../../checks/test-report.ts';
import type { Baseline } from '../../gate/submission.ts';
import { byId, failures } from '../../gate/test-results.ts';
import { withRedAskedAgain } from '../../loop/check-cache.ts';
import { criterionFingerprint } from '../../loop/dod.ts';
import { cardsOf } from '../../loop/loop.ts';
import { changesBetween, modeAt } from '../../system/git.ts';
import type { Overlay } from '../../workspace/copy/overlay.ts';
import type { Change, Step } from '../../workspace/workspace.ts';
import type { StepContext } from '../verdict.ts';

/** The files of the red tests that the cycle is about. They run whatever it changed, since an import may not show the link. */
function ownTestFiles({ loop, open }: StepContext, earlier: TestRun): string[] {
  const cards = cardsOf(loop, open);
  const fingerprints = new Set(cards.flatMap((card) => labelOf(card).fingerprint ?? []));
  const found = fingerprints.size > 0 ? findFailingTests(earlier, fingerprints).findings : [];
  const own = new Set([
    ...found.flatMap(({ fingerprint, tests = [] }) => (fingerprints.has(fingerprint) ? tests : [])),
    ...open.cards.flatMap((id) => loop.ledger.read().cards[id]?.broke?.tests ?? []),
  ]);
  const isAboutAll = cards.length === 0 || fingerprints.has(criterionFingerprint(earlier.result));
  return (
    earlier.report?.tests.flatMap(({ id, file, status, wholeFile }) => {
      const isBroken = wholeFile && [...own].some((each) => each.startsWith(`${file}::`));
      return status === 'failed' && file && (isAboutAll || own.has(id) || isBroken) ? file : [];
    }) ?? []
  );
}

/** What is known before a step's checks run: the last results, so that only what the step can reach runs again. */
export async function knowledgeFor(context: StepContext, step: Step): Promise<Knowledge> {
  const { worker, open, start, turn } = context;
  const { cache, workspace } = worker;
  const latest = cache.latest(open.frozen);
  const earlier = latest?.runs.get(open.frozen.settings.tests?.run ?? '');
  if (!latest || !workspace.inGit) return {};
  if (step.changes.length === 0)
    return latest.tree === (await workspace.treeOf(start.base)) ? withRedAskedAgain(latest.runs, open.frozen) : {};
  if (!earlier) return {};
  if (!selects(open.frozen.settings, earlier)) return { basis: { earlier, changes: [] } };
  const changes = await changesBetween(workspace.root, latest.tree, step.tree);
  return {
    basis: { earlier, changes, own: ownTestFiles(context, earlier), stopsEarly: turn.report?.status !== 'progress' },
  };
}

function brokenSince({ report }: Baseline, run: TestRun | undefined): TestCase[] {
  const passed = report?.tests.filter(({ status }) => status === 'passed') ?? [];
  const [ids, files] = [byId(passed), new Set(passed.map(({ file }) => file))];
  const red = byId(failures(report));
  return failures(run?.report).filter(
    ({ id, file, wholeFile }) => file && (ids.has(id) || (wholeFile && files.has(file) && !red.has(id))),
  );
}

async function withoutStep({ worker: { workspace }, start }: StepContext, changes: Change[]): Promise<Overlay> {
  const overlay: Overlay = [];
  for (const { path, kind } of changes) {
    const content = kind === 'added' ? undefined : await workspace.fileAt(start.base, path);
    overlay.push({
      path,
      content: content?.toString('base64'),
      mode: content && (await modeAt(workspace.root, start.base, path)),
    });
  }
  return overlay;
}

/**
 * The baseline, corrected where a selection has made it wrong. A test that fails without the step too is not the step's
 * doing: an earlier selection missed it, or it passes only beside other tests. The whole suite then judges the step.
 */
export async function soundBaseline(context: StepContext, step: Step, results: CheckResults): Promise<Baseline> {
  const { before } = context.start;
  const run = await results.tests();
  const broken = run && (run.isPartial || before.isPartial) ? brokenSince(before, run) : [];
  if (!run || !before.report || broken.length === 0 || step.changes.length === 0 || run.result.ending === 'timeout')
    return before;
  const basis = { earlier: run, changes: asChanges(broken.map(({ file }) => file ?? '')) };
  const old = (await results.lookingAt(await withoutStep(context, step.changes), basis).tests())?.report;
  const redAlready = byId(failures(old));
  if (!broken.some(({ id }) => redAlready.has(id))) return before;
  if (run.isPartial) {
    const whole = await results.allTests();
    if (whole && brokenSince(before, whole).length === 0)
      results.known.set(whole.result.command, { ...whole, needsWhole: true });
    return soundBaseline(
      { ...context, start: { ...context.start, before: { ...before, isPartial: true } } },
      step,
      results,
    );
  }
  const files = new Set(broken.flatMap(({ id, file }) => (redAlready.has(id) ? file : [])));
  const tests = [
    ...before.report.tests.filter(({ file }) => !files.has(file)),
    ...(old?.tests.filter(({ file }) => files.has(file)) ?? []),
  ];
  return { ...before, passed: { ...before.passed, [run.result.command]: false }, report: { ...before.report, tests } };
}
