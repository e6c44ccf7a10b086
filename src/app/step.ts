import { relative, resolve } from 'node:path';
import { judgeStep } from '../cycle/judging/judge.ts';
import { branchProblem } from '../cycle/landing/tip.ts';
import { saveAndUndo } from '../cycle/recording/record.ts';
import { completeVerdicts } from '../cycle/recording/recover.ts';
import { messagesOf, ofKind } from '../gate/findings.ts';
import { CheckCache } from '../loop/check-cache.ts';
import { type Loop, queueLock, restoreLosses } from '../loop/loop.ts';
import { resumeStep, type StepStart } from '../loop/step-start.ts';
import { makeWorker, type Worker } from '../loop/worker.ts';
import { selectorOf } from '../state/locate.ts';
import { isInside } from '../state/paths.ts';
import { openCycles } from '../state/state.ts';
import type { OpenCycle } from '../state/subjects/cycles.ts';
import type { Report } from '../state/verdict.ts';
import { Refusal } from '../system/errors.ts';
import { withLongLock } from '../system/lock.ts';
import { maskSecrets } from '../system/secrets.ts';
import { phrase } from '../system/templates.ts';
import { fenced, listSome } from '../system/text.ts';
import type { Step } from '../workspace/workspace.ts';
import { isInsideCycle } from './person.ts';

/** The caller's own cycle: the chat's, or that of the runner's agent that is calling. */
export function ownCycle(loop: Loop): OpenCycle {
  const state = loop.ledger.read();
  const inside = isInsideCycle(loop);
  if (state.run?.driver.kind === 'runner' && !inside)
    throw new Refusal(
      `A runner drives ${loop.project}, and the step is its agent's. To take over, run goal-loop stop.`,
    );
  const open = inside ? state.open[Number(process.env.GOAL_LOOP_CYCLE)] : openCycles(state)[0];
  if (!open) throw new Refusal(phrase('chat.no-cycle', { select: selectorOf(loop) }));
  return open;
}

interface OwnStep {
  worker: Worker;
  open: OpenCycle;
  start: StepStart;
  step: Step;
}

function withStep<T>(loop: Loop, work: (own: OwnStep) => Promise<T>): Promise<T> {
  ownCycle(loop);
  return withLongLock(queueLock(loop), async () => {
    restoreLosses(loop);
    await completeVerdicts(loop);
    const open = ownCycle(loop);
    const worker = makeWorker(loop, {
      id: open.worker,
      ref: open.workspace,
      cache: new CheckCache(loop.store),
      env: { GOAL_LOOP_CYCLE: undefined },
    });
    const { start, step } = await resumeStep(loop, worker, open);
    const problem = open.workspace.kind === 'private' ? undefined : await branchProblem(loop, worker, step.status);
    if (problem) throw new Refusal(problem);
    return work({ worker, open, start, step });
  });
}

/** Narrows the open step to these paths. Returns them from the top of the working tree. */
export function selectPaths(loop: Loop, given: string[], cwd: string, objective?: string): string[] {
  const { cycle, workspace } = ownCycle(loop);
  const root = workspace.path ?? loop.root;
  const paths = given.map((path) => {
    if (!isInside(root, resolve(cwd, path)))
      throw new Refusal(`${path} is outside ${root}. Select files of the project.`);
    return relative(root, resolve(cwd, path)) || '.';
  });
  if (paths.length === 0) throw new Refusal('Nothing was selected. Name at least one path.');
  loop.ledger.append({ type: 'selected', cycle, paths, objective });
  return paths;
}

export interface Verification {
  passed: boolean;
  /** The gate's refusal. */
  reason: string | null;
  detail: string | null;
  doubts: string[];
  notes: string[];
  files: string[];
  tree: string;
}

/**
 * Runs the gate and leaves the cycle open. A pass is noted with its tree, for the pre-commit hook. The runs are not
 * kept for the verdict, since the agent chose the environment that they had.
 */
export async function verifyStep(loop: Loop, report?: Report): Promise<Verification> {
  const verify = async (own: OwnStep): Promise<Verification> => {
    const { open } = own;
    const { findings, step } = await judgeStep({ loop, ...own, turn: { report } });
    const [objection] = ofKind(findings, 'objection');
    if (!objection) loop.ledger.append({ type: 'verified', cycle: open.cycle, tree: step.tree });
    return {
      passed: !objection,
      reason: objection?.message ?? null,
      detail: objection?.detail ?? null,
      doubts: messagesOf(findings, 'doubt'),
      notes: messagesOf(findings, 'note'),
      files: step.changes.map(({ path }) => path),
      tree: step.tree,
    };
  };
  // A worker's own workspaces need no lock, so other steps land meanwhile. A score is measured alone.
  const { workspace, frozen } = ownCycle(loop);
  if (workspace.kind === 'checkout' || frozen.settings.score) return withStep(loop, verify);
  return verify(await withStep(loop, async (own) => own));
}

/** Saves and undoes the step, and leaves the cycle open for another try. Returns the ref, where there was anything. */
export function rollBack(loop: Loop): Promise<string | undefined> {
  if (!loop.repository)
    throw new Refusal('This loop runs outside git, so a step cannot be undone. Revert the files by hand.');
  return withStep(loop, async ({ worker, open, start, step }) => {
    const saved = await saveAndUndo(worker, start, step, open.cycle);
    if (saved) loop.ledger.append({ type: 'dropped', worker: worker.id, saved });
    return saved;
  });
}

export function verificationText(loop: Loop, { reason, detail, doubts, notes, files }: Verification): string {
  const verdict =
    reason ?? phrase('chat.verified', { files: listSome(files) || 'no file changed', select: selectorOf(loop) });
  return maskSecrets(
    [verdict, detail && fenced(detail), ...doubts.map((doubt) => `Doubt: ${doubt}`), ...notes]
      .filter(Boolean)
      .join('\n'),
  );
}
