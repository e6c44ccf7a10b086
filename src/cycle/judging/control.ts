import { asChanges, selects } from '../../checks/affected/run.ts';
import { type CheckResults, readsBoard } from '../../checks/results.ts';
import { NOTHING } from '../../checks/run-checks.ts';
import type { TestCase, TestRun } from '../../checks/test-report.ts';
import type { Baseline } from '../../gate/submission.ts';
import { byId, describeTests, failures, namedTests } from '../../gate/test-results.ts';
import type { Loop } from '../../loop/loop.ts';
import { baselineOf, checkCommands } from '../../loop/step-start.ts';
import { waitOut } from '../../loop/wait-out.ts';
import { freshResults, versionAt } from '../../loop/worker.ts';
import { phrase } from '../../system/templates.ts';
import { codeSpan, listSome, oneLine } from '../../system/text.ts';
import type { AtTip } from '../landing/tip.ts';
import type { StepContext } from '../verdict.ts';

/*
 * Before a step is blamed for breaking what passed at the commit before it, just that is run on that commit again. If
 * it fails there too, the fault is in the surroundings: a database that is down, or what an earlier check left behind.
 */

/** What passed, and does not now. */
interface Broken {
  commands: string[];
  tests: TestCase[];
}

/** `sound`: what passed still does. Otherwise it took a new workspace, or a wait, and results from before are void. */
export type ControlOutcome = 'sound' | 'renewed' | 'waited';

const MIGRATION = /migrat|(^|\/)(alembic|prisma|drizzle)\/|(^|\/)schema\.\w+$|\.sql$/i;

/** A test that is missing counts only where the suite did not get to it. */
function brokenTests({ report: before }: Baseline, run: TestRun | undefined): TestCase[] {
  if (!run) return [];
  const { report, result } = run;
  const now = byId(report?.tests ?? []);
  const wasCutShort = !result.passed && (!report?.complete || failures(report).some(({ wholeFile }) => wholeFile));
  return namedTests(before).filter(
    ({ id, status }) => status === 'passed' && (now.has(id) ? now.get(id)?.status !== 'passed' : wasCutShort),
  );
}

export function brokenSince(loop: Loop, before: Baseline, results: CheckResults): Broken {
  const suite = results.known.get(results.frozen.settings.tests?.run ?? '');
  const { flaky } = loop.ledger.read();
  const isExplained = (command: string): boolean =>
    command === suite?.result.command && failures(suite.report).length > 0;
  const commands = Object.keys(before.passed).filter(
    (command) =>
      before.passed[command] &&
      results.known.get(command)?.result.passed === false &&
      !readsBoard(command) &&
      !isExplained(command),
  );
  return {
    commands: results.notReady ? [NOTHING, ...commands] : commands,
    tests: brokenTests(before, suite).filter(({ id }) => !flaky.includes(id)),
  };
}

/** Runs them past the cache. With `earlier`, a slow suite runs only their files. Returns the first fault, in words. */
async function faultOn(
  { loop, worker }: Pick<AtTip, 'loop' | 'worker'>,
  commit: string,
  { commands, tests }: Broken,
  earlier?: TestRun,
): Promise<string | undefined> {
  const files = tests.flatMap(({ file }) => file ?? []);
  const basis =
    earlier && files.length === tests.length ? { earlier, changes: asChanges(files), isRepeat: true } : undefined;
  const results = freshResults(worker, loop.ledger.read().frozen, await versionAt(worker, commit), { basis });
  const failed = (await results.all(commands)).find(({ passed }) => !passed);
  const lastLine = (output = ''): string => oneLine(output.trim().split('\n').at(-1) ?? '');
  if (failed)
    return results.notReady
      ? oneLine(results.notReady, 600)
      : `${codeSpan(oneLine(failed.command))} (${lastLine(failed.output)})`;
  const now = byId((tests.length > 0 ? (await results.tests())?.report?.tests : undefined) ?? []);
  const red = tests.filter(({ id }) => now.get(id)?.status !== 'passed');
  const [error] = red.flatMap(({ id }) => now.get(id)?.failure?.trim().split('\n')[0] ?? []);
  return red.length > 0 ? `${describeTests(red)}${error ? ` (${oneLine(error)})` : ''}` : undefined;
}

/**
 * `before` is how the checks stood at `commit`. Where some of its tests' results only stood from an earlier commit, a
 * selection may have missed a break. What such a test shows of the surroundings, it shows at the last whole run.
 */
async function control(
  place: Pick<AtTip, 'loop' | 'worker'>,
  { commit, before }: { commit: string; before: Baseline },
  results: CheckResults,
  suspects: string[],
): Promise<ControlOutcome> {
  const { loop, worker } = place;
  let broken = brokenSince(loop, before, results);
  const isEmpty = (): boolean => broken.commands.length + broken.tests.length === 0;
  const suite = results.frozen.settings.tests?.run ?? '';
  const earlier = worker.cache.latest(results.frozen)?.runs.get(suite);
  if (worker.ref.kind !== 'private' || isEmpty() || !(await faultOn(place, commit, broken, earlier))) return 'sound';
  let known = commit;
  if (before.isPartial) {
    const whole = worker.cache.lastWhole;
    const passed = byId(namedTests(whole?.before.report).filter(({ status }) => status === 'passed'));
    broken = {
      commands: broken.commands.filter((command) => command === NOTHING || whole?.before.passed[command]),
      tests: broken.tests.filter(({ id }) => passed.has(id)),
    };
    known = whole?.commit ?? commit;
  }
  // Some tests pass only beside others.
  const wasSelected = earlier && selects(results.frozen.settings, earlier) && broken.tests.length > 0;
  if (isEmpty() || ((wasSelected || known !== commit) && !(await faultOn(place, known, broken)))) return 'sound';

  await worker.checker?.renew();
  const fault = await faultOn(place, known, broken);
  if (!fault) return 'renewed';
  const message = phrase('control.fault', { fault, commit: known.slice(0, 7), suspects: listSome(suspects) });
  await waitOut(loop, worker.signal, message, async () => {
    worker.workspaces.lookAgain();
    return !(await faultOn(place, known, broken));
  });
  return 'waited';
}

export function controlStep(context: StepContext, results: CheckResults): Promise<ControlOutcome> {
  const { base: commit, before } = context.start;
  const migrations = context.step.changes.flatMap(({ path }) => (MIGRATION.test(path) ? path : []));
  return control(context, { commit, before }, results, migrations);
}

/** Checks run again on the tip after a wait, and at the end. What has turned red there by itself must make no card. */
export async function controlTip(tip: AtTip): Promise<void> {
  const { loop, worker, results, status } = tip;
  const { cache } = worker;
  if (worker.ref.kind !== 'private') return;
  const commands = checkCommands(results.frozen).filter((command) => !readsBoard(command));
  const earlier = cache.lastSound?.commit === status.head ? cache.lastSound : undefined;
  await results.all(commands);
  if (earlier) {
    const broken = brokenSince(loop, earlier.before, results);
    if ((await control(tip, earlier, results, [])) !== 'sound') {
      for (const command of [...broken.commands, results.frozen.settings.tests?.run ?? '']) results.forget(command);
    }
  }
  cache.lastSound = { commit: status.head, before: await baselineOf(worker, results, commands) };
  if (!cache.lastSound.before.isPartial) cache.lastWhole = cache.lastSound;
}
