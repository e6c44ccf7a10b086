import type { Card } from '../../board-adapter/index.ts';
import { testFingerprint } from '../checks/findings/failing-tests.ts';
import type { Finding } from '../checks/findings/finding.ts';
import type { CheckResults } from '../checks/results.ts';
import type { TestCase } from '../checks/test-report.ts';
import { goalIsAboutTests } from '../config/settings.ts';
import { ownName } from '../gate/test-files/rows.ts';
import { failures } from '../gate/test-results.ts';
import type { Loop } from '../loop/loop.ts';
import type { LoopState } from '../state/state.ts';
import { isBoardDrained, isPlanned } from './kinds.ts';
import type { Move } from './moves.ts';
import { record } from './moves.ts';

const SHORTEST_NAME = 6;

/** Whether a finding is of tests that all failed before any work, and are none of the goal's business. */
export function wasRedBefore({ redBefore, frozen }: LoopState): (finding: Finding) => boolean {
  const old = new Set(goalIsAboutTests(frozen) ? [] : redBefore);
  return ({ tests }) => old.size > 0 && (tests?.every((id) => old.has(testFingerprint(id))) ?? false);
}

/** Until a step is kept, records the failing tests that no red criterion speaks of. */
export async function planRedBefore(loop: Loop, results: CheckResults, cards: Card[]): Promise<Move[]> {
  const { frozen, kept, redBefore } = loop.ledger.read();
  if (kept > 0 || goalIsAboutTests(frozen)) return [];
  const commands = frozen.criteria.map(({ command }) => command);
  // A board that is to be drained, and that has no other source of work, is about them.
  const areTheWork = commands.some(isBoardDrained) && !cards.some(isPlanned) && frozen.discovery.commands.length === 0;
  const failed = areTheWork ? [] : failures((await results.tests())?.report);
  const checks =
    failed.length > 0 ? await results.all(commands.filter((command) => !/\bgoal-loop\b/.test(command))) : [];
  const red = checks.filter(({ passed }) => !passed);
  const isSpokenOf = (test: TestCase): boolean => {
    const name = ownName(test).length < SHORTEST_NAME ? (test.file ?? test.name) : ownName(test);
    return red.some(({ command, output }) => output.includes(name) || command.includes(test.file ?? name));
  };
  const tests = failed.filter((test) => !isSpokenOf(test)).map(({ id }) => testFingerprint(id));
  return `${tests}` === `${redBefore}` ? [] : [record({ type: 'red-before', tests })];
}
