import type { Card } from '../../../board-adapter/index.ts';
import { goalCardsOf } from '../../cards/evidence.ts';
import { hasNoFinding } from '../../cards/kinds.ts';
import { testFilesOf } from '../../checks/affected/place.ts';
import type { CheckResults } from '../../checks/results.ts';
import type { Selection, TestCase, TestReport, TestRun } from '../../checks/test-report.ts';
import type { GateFinding } from '../../gate/findings.ts';
import { flaky, objection } from '../../gate/findings.ts';
import { isCode } from '../../gate/test-files/roles.ts';
import { byId, describeTests, failures, namedTests } from '../../gate/test-results.ts';
import { cardsOf, unconfirmedHosts } from '../../loop/loop.ts';
import type { Verdict } from '../../state/verdict.ts';
import { saysDone } from '../../state/verdict.ts';
import { canBeEmptied } from '../../syntax/emptying.ts';
import { phrase } from '../../system/templates.ts';
import { listSome } from '../../system/text.ts';
import type { StepContext } from '../verdict.ts';
import { mayRepair } from '../verdict.ts';
import type { CardWork } from './card-tests.ts';
import { failsIn, withOldCode, workOnCard } from './card-tests.ts';
import type { Variant } from './variants.ts';
import { variantsOf } from './variants.ts';

/*
 * A card's tests are its evidence if they pass three times in a row, fail on the code before the card, and fail again
 * when that card's functions are emptied.
 */

export interface TestEvidence extends Pick<Verdict, 'addedTests' | 'provingTests' | 'testsNote'> {
  /** What the agent could mend in its tests. */
  weakness?: string | undefined;
  flaky?: TestCase[];
}

const MOST_TESTS = 500;
/** A variant that takes this much longer than the real code is waiting for an answer that was emptied. */
const VARIANT_LIMIT = { times: 3, leastMs: 5000 };

/** How to run the card's tests and few others, and how long that takes. */
interface Bench {
  results: CheckResults;
  selection: Selection | undefined;
  tookMs: number;
}

function selectionOf(tests: TestCase[], report: TestReport): Selection | undefined {
  const changed = [...new Set(tests.flatMap(({ file }) => file ?? []))];
  const skip = [...testFilesOf(report)].filter((file) => !changed.includes(file));
  return tests.every(({ file }) => file) ? { changed, skip } : undefined;
}

function notPassing(tests: TestCase[], run: TestRun | undefined): TestCase[] {
  const now = byId(run?.report?.tests ?? []);
  return tests.filter(({ id }) => now.get(id)?.status !== 'passed');
}

/** Runs the tests twice more after the gate's run. Some pass only beside others, and then get three runs of the whole suite. */
async function repeat(results: CheckResults, tests: TestCase[], selection?: Selection): Promise<[Bench, TestCase[]]> {
  let tookMs = 0;
  for (let round = 1; round <= (selection ? 2 : 3); round++) {
    const run = await results.runTrial(`repeat ${round}`, { selection });
    const failed = notPassing(tests, run);
    if (failed.length > 0 && selection && round === 1) return repeat(results, tests);
    tookMs = run?.result.durationMs ?? 0;
    if (failed.length > 0) return [{ results, selection, tookMs }, failed];
  }
  return [{ results, selection, tookMs }, []];
}

/** The tests that fail with it. Undefined where it does not compile, load or end, which counts neither way. */
async function noticing(tests: TestCase[], { overlay }: Variant, bench: Bench): Promise<TestCase[] | undefined> {
  const limitMs = Math.max(VARIANT_LIMIT.leastMs, VARIANT_LIMIT.times * bench.tookMs);
  const run = await bench.results.runTrial('variant', { overlay, selection: bench.selection, limitMs });
  if (run?.result.ending !== 'exited') return undefined;
  const failed = byId(failures(run.report));
  const noticed = tests.filter(({ id }) => failed.has(id));
  return noticed.length > 0 || notPassing(tests, run).length === 0 ? noticed : undefined;
}

/** `tests` fail on the old code. Any of the card's tests may notice a function, but only those can be its proof. */
async function tryEmptying(
  { loop, open }: StepContext,
  work: CardWork,
  tests: TestCase[],
  bench: Bench,
): Promise<TestEvidence> {
  const hosts = unconfirmedHosts(loop);
  if (hosts.length > 0) return provenBy(tests, phrase('evidence.remote', { hosts: listSome(hosts) }));
  const noticed = new Set<TestCase>();
  const missed: string[] = [];
  const variants = await variantsOf(work, open.cards.length);
  for (const variant of variants) {
    const found = await noticing(work.tests, variant, bench);
    if (found?.length === 0) missed.push(variant.label);
    for (const test of found ?? []) noticed.add(test);
  }
  if (noticed.size + missed.length === 0) {
    const isUnread = work.code.some((path) => isCode(path) && !canBeEmptied(path));
    return provenBy(
      tests,
      phrase(`evidence.${variants.length > 0 ? 'no-variant-ran' : isUnread ? 'language' : 'no-function'}`),
    );
  }
  const weakness = missed.length > 0 ? phrase('evidence.missed', { missed: listSome(missed, 8) }) : undefined;
  if (noticed.size === 0) return { testsNote: weakness, weakness };
  const best = tests.filter((test) => noticed.has(test));
  return { ...provenBy(best.length > 0 ? best : tests, weakness), weakness };
}

function provenBy(tests: TestCase[], testsNote: string | undefined): TestEvidence {
  return { provingTests: tests.slice(0, MOST_TESTS).map(({ id, name, file }) => ({ id, name, file })), testsNote };
}

async function tryTests(context: StepContext, work: CardWork, bench: Bench): Promise<TestEvidence> {
  const { results, selection } = bench;
  const own = byId(work.tests);
  const wasRed = byId(failures(context.start.before.report).filter(({ id }) => !own.has(id)));
  const old = await results.runTrial('old code', { overlay: await withOldCode(work), selection });
  const tests = work.tests.filter(failsIn(old, wasRed));
  const evidence =
    tests.length > 0 ? await tryEmptying(context, work, tests, bench) : { testsNote: phrase('evidence.pass-before') };
  // Whatever the suite builds must be built from the real code last.
  if (context.worker.ref.kind === 'private') await results.runTrial('real code', { selection });
  return evidence;
}

function cardToProve({ loop, worker, open, start }: StepContext): Card | undefined {
  return worker.workspace.inGit && !start.merge ? cardsOf(loop, open).find(hasNoFinding) : undefined;
}

/** What the tests of a step that has passed the gate show of its card. They are tried once its agent calls the card done. */
export async function evidenceFromTests(context: StepContext, results: CheckResults): Promise<TestEvidence> {
  const { loop, start, turn } = context;
  const card = cardToProve(context);
  if (!card) return {};
  const report = (await results.tests())?.report;
  if (!report) return { testsNote: phrase(results.frozen.settings.tests ? 'evidence.unread' : 'evidence.no-suite') };
  const { cards, flaky: known } = loop.ledger.read();
  const before = byId(namedTests(start.before.report));
  const added = namedTests(report).flatMap(({ id }) => (before.has(id) ? [] : id));
  const addedTests = added.length > 0 ? added.slice(0, MOST_TESTS) : undefined;
  if (!saysDone({ report: turn.report, cutOff: turn.timedOut !== undefined })) return { addedTests };

  // A plan may have one card write a test, and the next make it pass.
  const writtenFirst = Object.values(cards).flatMap(({ addedTests: ids = [] }) =>
    ids.filter((id) => before.get(id)?.status === 'failed'),
  );
  const all = await workOnCard(
    context,
    card,
    results,
    new Set([...(cards[card.id]?.addedTests ?? []), ...added, ...writtenFirst]),
  );
  const work = { ...all, tests: all.tests.filter(({ id }) => !known.includes(id)) };
  if (work.tests.length === 0) return { addedTests, testsNote: phrase('evidence.none') };
  if (work.code.length === 0) return { addedTests, testsNote: phrase('evidence.pass-before') };
  const [bench, flaky] = await repeat(results, work.tests, selectionOf(work.tests, report));
  if (flaky.length === 0) return { addedTests, ...(await tryTests(context, work, bench)) };
  const weakness = phrase('evidence.flaky', { tests: describeTests(flaky) });
  return { addedTests, flaky, weakness, testsNote: weakness };
}

/** Stands among a step's `questioned` lines once it has gone back for its tests. */
const ASKED = 'evidence';

/** What is weak in the tests of one of the goal's cards goes back to the agent once. After that it is only shown. */
export function findingsOfEvidence(context: StepContext, { weakness, flaky: flips = [] }: TestEvidence): GateFinding[] {
  const { loop, open } = context;
  if (!weakness) return [];
  const isRequired = goalCardsOf(loop.board.list().cards, loop.ledger.read()).some(({ id }) => open.cards.includes(id));
  if (!isRequired || !mayRepair(context) || open.questioned.includes(ASKED)) return flips.map(flaky);
  const message = `evidence: ${weakness} ${phrase('evidence.fix')}`;
  return [objection(message, { repairable: true, free: true, questioned: [ASKED] })];
}
