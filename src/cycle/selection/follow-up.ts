import { isOpen, mayBeHandedOff } from '../../cards/kinds.ts';
import { labelOf } from '../../cards/label.ts';
import type { BoardState, Move } from '../../cards/moves.ts';
import { applyMoves, readBoard, record } from '../../cards/moves.ts';
import { findFailingTests, testFingerprint } from '../../checks/findings/failing-tests.ts';
import type { TestCase, TestRun } from '../../checks/test-report.ts';
import { describeFailures, describeTests, failures } from '../../gate/test-results.ts';
import type { Loop } from '../../loop/loop.ts';
import type { MissedBreak } from '../../state/verdict.ts';
import { formatDuration } from '../../system/duration.ts';
import { Refusal } from '../../system/errors.ts';
import { phrase } from '../../system/templates.ts';
import { clip, oneLine } from '../../system/text.ts';
import type { AtTip } from '../landing/tip.ts';
import type { Culprit } from './bisect.ts';
import { bisect, wholeSuite } from './bisect.ts';

/** A suite that needs more time has no fault that an agent could mend. */
export async function verifySuiteEnds({ loop, results }: AtTip): Promise<void> {
  const run = await results.tests();
  const state = loop.ledger.read();
  if (!run?.wasBusy || state.run?.cycles) return;
  results.forget(run.result.command);
  throw new Refusal(
    `\`${oneLine(run.result.command)}\` was still finishing tests after ${formatDuration(state.frozen.settings.checkTimeoutMs)}. Raise check_timeout in LOOP.md, or remove it: the limit then follows the suite's own time.`,
  );
}

/** The failures that no open card and no earlier finding accounts for. */
function suspectsIn(run: TestRun, { board, ledger }: Loop): TestCase[] {
  const { flaky, broken, redBefore } = ledger.read();
  const failed = failures(run.report);
  if (failed.length === 0) return run.result.passed || run.result.ending !== 'exited' ? [] : [wholeSuite(run)];
  const open = new Set(
    board
      .list()
      .cards.filter(isOpen)
      .flatMap((card) => labelOf(card).fingerprint ?? []),
  );
  const carded = findFailingTests(run, open).findings.flatMap(({ fingerprint, tests = [] }) =>
    open.has(fingerprint) ? tests : [],
  );
  const known = new Set([...carded, ...flaky, ...broken.flatMap(({ tests = [] }) => tests)]);
  const old = new Set(redBefore);
  return failed.filter(({ id }) => !known.has(id) && !old.has(testFingerprint(id)));
}

/** Reopens the card of each step that broke something. That comes first: after a crash the search is then made again. */
function planBreaks(culprits: Culprit[], command: string, { cards, state }: BoardState): Move[] {
  const moves: Move[] = [];
  const breaks = culprits.map(({ commit, lost, failed }): MissedBreak => {
    const card = cards.find(({ id, status }) => status !== 'archived' && state.cards[id]?.commits.includes(commit));
    const { handOff, broke } = state.cards[card?.id ?? 0] ?? {};
    const why = phrase('card.broke', { commit: commit.slice(0, 7), tests: describeTests(failed) });
    if (card && !isOpen(card)) moves.push({ kind: 'reopen', card, why });
    return {
      command,
      tests: lost.length > 0 ? [...(broke?.tests ?? []), ...lost] : undefined,
      commit,
      card: card?.id,
      failure: clip(describeFailures(failed), 4000),
      handOff: handOff ?? broke?.handOff,
    };
  });
  return [...moves, record({ type: 'full-run', breaks })];
}

/** A card goes back to review, as it was there, once what it broke passes again. */
function planMended(run: TestRun, { cards, state }: BoardState): Move[] {
  const passing = new Set(run.report?.tests.flatMap(({ id, status }) => (status === 'passed' ? id : [])));
  return Object.entries(state.cards).flatMap(([id, { broke, ...mended }]): Move[] => {
    if (!broke || !(run.result.passed || broke.tests?.every((test) => passing.has(test)))) return [];
    const card = cards.find((each) => each.id === Number(id));
    const moves = [record({ type: 'mended', card: Number(id) })];
    if (card && broke.handOff && mayBeHandedOff(card, { ...state, cards: { [id]: mended } }))
      moves.push({ kind: 'hand-off', card, proof: broke.handOff });
    return moves;
  });
}

/** Once the whole suite has run on the tip, traces what the selections before it missed to its step, and reopens that card. */
export async function followUpSelections(tip: AtTip): Promise<void> {
  const { loop, results } = tip;
  const run = await results.tests();
  const { unverified } = loop.ledger.read();
  if (unverified && !run?.isPartial) {
    const suspects = run ? suspectsIn(run, loop) : [];
    const culprits = run && suspects.length > 0 ? await bisect(tip, unverified.since, run, suspects) : [];
    applyMoves(loop, planBreaks(culprits, run?.result.command ?? '', readBoard(loop)));
  }
  if (run) applyMoves(loop, planMended(run, readBoard(loop)));
}
