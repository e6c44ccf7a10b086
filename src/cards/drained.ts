import type { TestRun } from '../checks/test-report.ts';
import type { Loop } from '../loop/loop.ts';
import { count, listSome } from '../system/text.ts';
import { DRAINED, isWork } from './kinds.ts';

/** Answers `goal-loop board drained` with no process, since a plan asks it after every step. The finish line runs the command. */
export function answerDrained({ board, ledger }: Loop, command: string): TestRun | undefined {
  if (command !== DRAINED) return undefined;
  const [{ cards, broken }, { frozen, sourceProblem }] = [board.list(), ledger.read()];
  const left = [
    ...broken.map(({ file }) => file),
    ...cards.filter((card) => isWork(card, frozen)).map(({ id }) => `#${id}`),
  ];
  const lines = [left.length > 0 && `${count(left.length, 'card')} left: ${listSome(left, 20)}`, sourceProblem];
  const output = lines.filter(Boolean).join('\n');
  return {
    result: {
      command,
      passed: !output,
      exitCode: output ? 1 : 0,
      ending: 'exited',
      stdout: output,
      output,
      durationMs: 0,
    },
  };
}
