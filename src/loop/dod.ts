import { readDiagnostics } from '../checks/findings/diagnostic-forms.ts';
import { stoppedEarly } from '../checks/findings/diagnostics.ts';
import { totalOf } from '../checks/findings/error-counts.ts';
import { excerptOf } from '../checks/findings/excerpt.ts';
import { describeListeningFault } from '../checks/listening.ts';
import type { CheckResults } from '../checks/results.ts';
import type { TestRun } from '../checks/test-report.ts';
import { failures } from '../gate/test-results.ts';
import type { LoopState } from '../state/state.ts';
import { brokenChecks } from '../state/state.ts';
import type { BrokenCheck } from '../state/verdict.ts';
import { readCache, readIfPresent, writeAtomic } from '../system/files.ts';
import { shortHash } from '../system/hash.ts';
import { maskSecrets } from '../system/secrets.ts';
import { codeSpan, oneLine } from '../system/text.ts';
import { checkedCommitFile, outputsFile, saidFile } from './checked.ts';
import type { Loop } from './loop.ts';
import { notice } from './loop.ts';
import { errorsOfChecks } from './step-start.ts';
import type { Worker } from './worker.ts';

export interface CriterionResult {
  command: string;
  passed: boolean;
  output: string;
  durationMs: number;
  /** Where it is the test command: each failing test, in a line. */
  failing?: string[];
  /** It exited 0, and fails only because no test ran. */
  ranNoTest?: boolean | undefined;
  /** Says that goal-loop could not listen to it. */
  warning?: string | undefined;
  /** The score's goal, which is a criterion but no command. */
  isScore?: boolean;
  /** It is no part of the DoD, and counts since a change of settings broke it. */
  broke?: boolean | undefined;
}

/** Whether a check that was red before a change of settings is as good again as it was then. */
function isMended({ tests, errors }: BrokenCheck, { result, report }: TestRun): boolean {
  const passing = new Set(report?.tests.flatMap(({ id, status }) => (status === 'passed' ? id : [])));
  if (tests) return tests.every((id) => passing.has(id));
  const now = errors === undefined ? [] : readDiagnostics(result.output).filter(({ warning }) => !warning);
  return now.length > 0 && now.length <= (errors ?? 0) && !stoppedEarly(now);
}

/** The DoD's commands, and the checks that a change of settings has broken. */
export async function runCriteria(state: LoopState, results: CheckResults): Promise<CriterionResult[]> {
  const broken = new Map(brokenChecks(state, state.frozen).map((check) => [check.command, check]));
  const runs = await results.all([...state.frozen.criteria.map(({ command }) => command), ...broken.keys()]);
  return runs.map((result) => {
    const { command, output, durationMs, ending } = result;
    const debt = broken.get(command);
    const passed = result.passed || (debt !== undefined && isMended(debt, results.known.get(command) ?? { result }));
    const text = ending === 'timeout' ? `${output}\n(timed out)` : output;
    const failed = failures(results.known.get(command)?.report);
    const failing = failed.map(({ name, failure = '' }) =>
      maskSecrets(oneLine(`${name}: ${failure.trim().split('\n')[0]}`)),
    );
    const run = results.known.get(command) ?? { result };
    const [ranNoTest, warning] = [run.ranNoTest, describeListeningFault(run)];
    return {
      command,
      passed,
      durationMs,
      failing,
      ranNoTest,
      warning,
      broke: debt && true,
      output: maskSecrets(excerptOf(text, 4000)),
    };
  });
}

/** Says once in a run that a command is not listened to. */
function noteListeningFaults(loop: Loop, { known }: CheckResults): void {
  const faults = [...known.values()].flatMap((run) => describeListeningFault(run) ?? []);
  if (faults.length === 0) return;
  const { run } = loop.ledger.read();
  const said = readCache<string[]>(saidFile(loop)) ?? [];
  const keyOf = (message: string): string => shortHash(`${run?.startedAt}`, message);
  const unsaid = faults.filter((message) => !said.includes(keyOf(message)));
  for (const message of unsaid) notice(loop, message);
  if (unsaid.length > 0) writeAtomic(saidFile(loop), JSON.stringify(faults.map(keyOf)));
}

export function recordResults(
  { loop, worker, commit }: { loop: Loop; worker: Worker; commit: string },
  criteria: CriterionResult[],
  results: CheckResults,
  findings: number,
): void {
  const state = loop.ledger.read();
  const run = results.known.get(state.frozen.settings.tests?.run ?? '');
  const tests = run?.report?.tests;
  noteListeningFaults(loop, results);
  if (run && !tests && !run.listeningFault && !state.best) {
    const message = `${codeSpan(oneLine(maskSecrets(run.result.command)))} gave no results test by test. Until it does, it is judged by its exit code alone: see docs/test-runners.md in goal-loop.`;
    notice(loop, message);
  }
  const lastResults = {
    dod: criteria.map(({ command, passed, isScore, broke, ranNoTest }) => ({
      command: maskSecrets(command),
      passed,
      isScore,
      broke,
      ranNoTest,
    })),
    passing: tests?.filter(({ status, wholeFile }) => status === 'passed' && !wholeFile).length,
    failing: tests?.filter(({ status }) => status === 'failed').length,
    findings,
    errors:
      Object.values(errorsOfChecks(worker, results)).reduce((sum, counts) => sum + totalOf(counts), 0) || undefined,
  };
  if (!state.best || JSON.stringify(lastResults) !== JSON.stringify(state.lastResults)) {
    loop.ledger.append({ type: 'checked', cycle: state.lastCycle, ...lastResults });
  }
  const outputs = JSON.stringify(
    Object.fromEntries(criteria.map(({ command, output }) => [maskSecrets(command), output])),
  );
  if (readIfPresent(outputsFile(loop)) !== outputs) writeAtomic(outputsFile(loop), outputs);
  if (readIfPresent(checkedCommitFile(loop)) !== commit) writeAtomic(checkedCommitFile(loop), commit);
}

export const SCORE_CARD: string = shortHash('criterion', 'score');

export function criterionFingerprint({ command, isScore }: Pick<CriterionResult, 'command' | 'isScore'>): string {
  return isScore ? SCORE_CARD : shortHash('criterion', command);
}
