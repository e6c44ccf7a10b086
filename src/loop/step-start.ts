import { errorsIn } from '../checks/findings/diagnostics.ts';
import type { ErrorCounts } from '../checks/findings/error-counts.ts';
import { countErrors } from '../checks/findings/error-counts.ts';
import type { CheckResults } from '../checks/results.ts';
import type { FrozenSettings } from '../config/settings.ts';
import { checksWithErrors } from '../gate/rules/errors.ts';
import type { Baseline } from '../gate/submission.ts';
import type { CardSettings } from '../state/entries.ts';
import type { LoopState } from '../state/state.ts';
import { inWorkerStore } from '../state/store.ts';
import type { OpenCycle } from '../state/subjects/cycles.ts';
import { readCache, writeAtomic } from '../system/files.ts';
import { collectStep, type Step, type TreeAtStart } from '../workspace/workspace.ts';
import type { Loop } from './loop.ts';
import { checkContext, type Worker } from './worker.ts';

/** What a worker's step started from. On disk, since another process may finish the cycle. */
export interface StepStart extends TreeAtStart {
  before: Baseline;
  /** Files that were handed back with conflict markers. */
  conflicts: string[];
  brief: string;
  /** The step has been moved to another base, and `before` is still that of the old one. */
  hasOldBaseline?: boolean | undefined;
  /** The record was lost, and this one is made up. */
  lost?: boolean;
}

/** Format 1 gave the file this name, and kept the tree's part under `ground`. */

export function checkCommands({ criteria, settings }: FrozenSettings, cardSettings?: CardSettings): string[] {
  const commands = [
    settings.tests?.run,
    ...settings.verify,
    ...criteria.map(({ command }) => command),
    cardSettings?.verify,
  ];
  return [...new Set(commands.filter((command) => command !== undefined))];
}

/** The errors of the red checks that have been run, where they can be counted. */
export function errorsOfChecks(worker: Worker, { frozen, known }: CheckResults): Record<string, ErrorCounts> {
  const counted = checksWithErrors(frozen).flatMap((command) => {
    const result = known.get(command)?.result;
    const errors = result && !result.passed && errorsIn(result, checkContext(worker, frozen));
    return errors ? [[command, countErrors(errors)] as const] : [];
  });
  return Object.fromEntries(counted);
}

export async function baselineOf(worker: Worker, results: CheckResults, commands: string[]): Promise<Baseline> {
  const passed = Object.fromEntries((await results.all(commands)).map(({ command, passed }) => [command, passed]));
  const { report, isPartial } = (await results.tests()) ?? {};
  const tests = report?.tests.map(({ id, name, file, status, wholeFile }) => ({ id, name, file, status, wholeFile }));
  return {
    passed,
    ranNoTest: commands.filter((command) => results.known.get(command)?.ranNoTest),
    report: report && tests && { ...report, tests, loads: undefined },
    isPartial,
    errors: errorsOfChecks(worker, results),
  };
}

export function saveStepStart({ store }: Worker, start: StepStart): void {
  writeAtomic(inWorkerStore(store, 'stepStart'), JSON.stringify(start), 0o600);
}

export function readStepStart({ store }: Pick<Worker, 'store'>): StepStart | undefined {
  const { ground, ...start } = readCache<StepStart & { ground?: TreeAtStart }>(inWorkerStore(store, 'stepStart')) ?? {};
  return 'before' in start ? ({ ...ground, ...start } as StepStart) : undefined;
}

/** Where the record is lost, every uncommitted file is taken to be the person's, so that none is undone. */
export async function recoverStepStart(worker: Worker, open: OpenCycle): Promise<StepStart> {
  const stored = readStepStart(worker);
  if (stored) return stored;
  const tree = worker.workspace.startStep(await worker.workspace.tidy([]), []);
  return { ...tree, base: tree.base || open.base, before: { passed: {} }, conflicts: [], brief: '', lost: true };
}

export function readStep(loop: Loop, { workspace }: Worker, start: TreeAtStart): Promise<Step> {
  return collectStep(workspace, start, loop.ledger.read().checkArtifacts);
}

/** Takes up an open cycle's step, perhaps in another process than the one that began it. `read` is an earlier reading of it. */
export async function resumeStep(
  loop: Loop,
  worker: Worker,
  open: OpenCycle,
  read?: Step,
): Promise<{ start: StepStart; step: Step }> {
  const start = await recoverStepStart(worker, open);
  if (read?.status.head === start.base && (await worker.workspace.writtenSince(read)).length === 0)
    return { start, step: read };
  const step = await readStep(loop, worker, start);
  // What the checks have written since that reading is not the agent's.
  return { start, step: { ...step, leftOut: (read ?? step).leftOut } };
}

/** Whether the files have changed since the cycle's brief was written. */
export function isTouched(state: LoopState, worker: Worker, start: StepStart, step: Step): boolean {
  if (!worker.workspace.inGit) return step.changes.length > 0;
  return step.tree !== (state.pending[worker.id]?.verdict.tree ?? start.base) || step.touchedOwn.length > 0;
}
