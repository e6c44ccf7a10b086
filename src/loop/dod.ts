import { join } from 'node:path';
import type { CheckResults } from '../checks/results.ts';
import { gain, measureScore, rounded, targetScore } from '../checks/score.ts';
import { failures } from '../gate/test-results.ts';
import type { LoopState } from '../ledger/state.ts';
import { Refusal } from '../system/errors.ts';
import { readIfPresent, writeAtomic } from '../system/files.ts';
import { shortHash } from '../system/hash.ts';
import { maskSecrets } from '../system/secrets.ts';
import { clipStart, oneLine } from '../system/text.ts';
import type { Loop } from './loop.ts';

export interface CriterionResult {
  command: string;
  passed: boolean;
  output: string;
  durationMs: number;
  /** Where it is the test command: each failing test, in a line. */
  failing?: string[];
  /** The score's goal, which is a criterion but no command. */
  isScore?: boolean;
}

/** A score with no goal is a criterion that never passes: the loop runs until a bound or STOP. */
export function scoreCriterion(state: LoopState, value = state.score?.best): CriterionResult[] {
  const { score } = state.pin.settings;
  if (!score) return [];
  const target = state.score || !score.goal?.percent ? targetScore(score, state.score?.baseline ?? 0) : undefined;
  const sign = score.better === 'lower' ? '<=' : '>=';
  const aim =
    target === undefined
      ? score.goal
        ? `${score.goal.value}% ${score.better}`
        : `as ${score.better === 'lower' ? 'low' : 'high'} as it goes`
      : `${sign} ${rounded(target)}`;
  const passed = target !== undefined && value !== undefined && gain(score, target, value) >= 0;
  return [
    {
      command: `score of ${score.run} ${aim}`,
      passed,
      output: value === undefined ? '' : `${rounded(value)}`,
      durationMs: 0,
      isScore: true,
    },
  ];
}

export async function runCriteria(state: LoopState, results: CheckResults): Promise<CriterionResult[]> {
  const runs = await results.all(state.pin.criteria.map(({ command }) => command));
  return runs.map(({ command, passed, output, durationMs, ending }) => {
    const text = ending === 'timeout' ? `${output}\n(timed out)` : output;
    const failed = failures(results.known.get(command)?.report);
    const failing = failed.map(({ name, failure = '' }) =>
      maskSecrets(oneLine(`${name}: ${failure.trim().split('\n')[0]}`)),
    );
    return { command, passed, durationMs, failing, output: maskSecrets(clipStart(text, 4000)) };
  });
}

/** Measures the baseline, and the best again where the commit is not the one that scored it. */
export async function recordScore(loop: Loop, results: CheckResults, commit: string): Promise<void> {
  const { pin, score: known } = loop.ledger.read();
  const { score } = pin.settings;
  if (!score || (known?.run === score.run && known.commit === commit)) return;
  const reading = await measureScore(score, results);
  if ('problem' in reading) {
    throw new Refusal(
      `The score command \`${score.run}\` ${reading.problem} (${oneLine(reading.output)}). Make it exit 0 and print a number last.`,
    );
  }
  loop.ledger.append({ type: 'scored', run: score.run, commit, score: reading });
}

/** Each criterion's last output, for the views. */
export function outputsFile(loop: Loop): string {
  return join(loop.store, 'outputs.json');
}

export function recordStanding(loop: Loop, criteria: CriterionResult[], results: CheckResults, findings: number): void {
  const state = loop.ledger.read();
  const tests = results.known.get(state.pin.settings.tests?.run ?? '')?.report?.tests;
  const standing = {
    dod: criteria.map(({ command, passed, isScore }) => ({ command: maskSecrets(command), passed, isScore })),
    passing: tests?.filter(({ status, wholeFile }) => status === 'passed' && !wholeFile).length,
    failing: tests?.filter(({ status }) => status === 'failed').length,
    findings,
  };
  if (!state.best || JSON.stringify(standing) !== JSON.stringify(state.standing)) {
    loop.ledger.append({ type: 'checked', cycle: state.lastCycle, ...standing });
  }
  const outputs = JSON.stringify(
    Object.fromEntries(criteria.map(({ command, output }) => [maskSecrets(command), output])),
  );
  if (readIfPresent(outputsFile(loop)) !== outputs) writeAtomic(outputsFile(loop), outputs);
}

export function criterionFingerprint({ command, isScore }: CriterionResult): string {
  return shortHash('criterion', isScore ? 'score' : command);
}
