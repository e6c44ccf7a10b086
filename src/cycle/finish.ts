import { noteBoardEdits } from '../cards/outside-edits.ts';
import { Interrupted } from '../checks/results.ts';
import { commitMessages } from '../landing/commit-message.ts';
import { advanceTip, branchProblem, moveOntoTip } from '../landing/tip.ts';
import type { Landing, Verdict } from '../ledger/entries.ts';
import type { OpenCycle } from '../ledger/state.ts';
import { type Loop, queueLock, restoreLosses } from '../loop/loop.ts';
import { notePinEdits } from '../loop/pin.ts';
import { type StepStart, stepStartOf, swapJournal } from '../loop/step-start.ts';
import type { Worker } from '../loop/worker.ts';
import { formatDuration } from '../system/duration.ts';
import { InfraError } from '../system/errors.ts';
import { withLongLock } from '../system/lock.ts';
import { meanwhile } from '../system/meanwhile.ts';
import { phrase } from '../system/templates.ts';
import { listSome } from '../system/text.ts';
import { swapBack } from '../workspace/swap.ts';
import type { Step } from '../workspace/workspace.ts';
import { recordBranchWait } from './hold.ts';
import { type Examination, examine, snapshot } from './judge.ts';
import { appendFinished, appendVerdict, leavesStepPending, saveAndUndo } from './record.ts';
import { completeVerdicts } from './recover.ts';
import { updateBoard } from './update-board.ts';
import { refusal, type Turn, verdictFor, withRemarks } from './verdict.ts';

export interface Finished extends Landing {
  cycle: number;
  verdict: Verdict;
}

/** How often a hook may change the files before the step goes back to the agent. */
const MOST_HOOK_ROUNDS = 3;
const DEFAULT_WAIT_SECS = 60;

/** The gate's run serves the DoD, discovery and the next brief. */
function remember(
  { memory, ref }: Worker,
  open: OpenCycle,
  { readings, step }: Examination,
  base: string,
  commit: string | undefined,
): void {
  // With no commit, a worker's tree may be behind the tip.
  if (!commit && ref.kind === 'worker') return;
  memory.checks = {
    commit: commit ?? base,
    pin: open.pin,
    results: readings.results,
    early: commit ? [...readings.results.keys()] : [],
  };
  if (commit && ref.kind !== 'worker') {
    const files = new Map(step.status.files);
    for (const { path } of step.changes) files.delete(path);
    memory.landed = { ...step.status, head: commit, files };
  }
  if (memory.markers?.commit !== base || !commit) return;
  memory.markers = {
    ...memory.markers,
    commit,
    stale: [...memory.markers.stale, ...step.changes.map(({ path }) => path)],
  };
}

/** For every verdict but `kept`. */
async function conclude(loop: Loop, worker: Worker, open: OpenCycle, verdict: Verdict): Promise<void> {
  appendVerdict(loop, open, verdict);
  if (leavesStepPending(verdict)) return appendFinished(loop, open, verdict, {});
  // Read anew, so that whatever was saved while the checks ran is under the ref too.
  const footing = await stepStartOf(worker, open);
  const saved = await saveAndUndo(worker, footing, await snapshot(loop, worker, footing), open.cycle);
  appendFinished(loop, open, verdict, { saved });
}

async function judgeAndLand(
  loop: Loop,
  worker: Worker,
  open: OpenCycle,
  footing: StepStart,
  first: Step,
  turn: Turn,
): Promise<void> {
  const { workspace } = worker;
  const { ground } = footing;
  for (let round = 1, step = first; ; round++, step = await snapshot(loop, worker, footing)) {
    const examined = await examine(loop, worker, open, footing, step, turn.report);
    const mayEdit = open.terms.mayEditTests || open.pin.settings.tests?.allowEdits === true;
    const remarked = (verdict: Verdict): Verdict => withRemarks(verdict, examined.remarks, mayEdit);
    const refuse = (objection: Parameters<typeof refusal>[1]): Promise<void> =>
      conclude(
        loop,
        worker,
        open,
        remarked(refusal(open, objection, ground.base, examined.step, turn, workspace.inGit)),
      );
    if (examined.objection) return refuse(examined.objection);

    const { changes } = examined.step;
    const reason =
      turn.report?.summary ??
      (changes.length > 0
        ? `changed ${listSome(changes.map(({ path }) => path))}`
        : examined.gained
          ? 'a gain outside the tracked files'
          : 'no file changed');
    const verdict = remarked(
      verdictFor(examined.gained ? 'kept' : 'unchanged', reason, ground.base, examined.step, turn),
    );
    appendVerdict(loop, open, verdict);
    // The agent's own commits become one, and stay to be seen under the ref.
    const saved =
      examined.step.status.head === ground.base
        ? undefined
        : await workspace.save(ground, examined.step, `${open.cycle}`);
    const landing = await workspace.land(
      ground,
      examined.step,
      commitMessages(loop.project, open, turn.report),
      `${open.cycle}`,
    );
    if (landing.kind === 'refused')
      return refuse({ message: phrase('landing.hook'), detail: landing.output, repairable: true });
    if (landing.kind === 'changed' && round === MOST_HOOK_ROUNDS)
      return refuse({ message: phrase('landing.restless'), repairable: true });
    if (landing.kind === 'changed') continue;
    if (landing.commit && worker.ref.kind === 'worker') await advanceTip(loop, ground.base, landing.commit);
    remember(worker, open, examined, ground.base, landing.commit);
    return appendFinished(loop, open, verdict, { commit: landing.commit, saved });
  }
}

/** The verdicts that need no gate. */
function withoutGate(loop: Loop, open: OpenCycle, base: string, step: Step, turn: Turn): Verdict | undefined {
  const { report, cutShort, outage, conversation } = turn;
  if (cutShort) return verdictFor(cutShort.outcome, cutShort.reason, base, step, turn);
  if (open.purpose === 'propose')
    return verdictFor('unchanged', `proposed ${report?.criteria?.length ?? 'no'} criteria`, base, step, turn);
  if (outage) return { ...verdictFor('waiting', outage, base, step, turn), conversation };
  // An agent that only ever waits is judged once the loop's patience is spent.
  if (report?.status !== 'waiting' || loop.ledger.read().callsWithoutProgress >= open.pin.settings.patience)
    return undefined;
  const ms = (report.waitSecs ?? DEFAULT_WAIT_SECS) * 1000;
  const reason = `The agent asked for a wait of ${formatDuration(ms)}${report.summary ? `: ${report.summary}` : '.'}`;
  return { ...verdictFor('waiting', reason, base, step, turn), until: Date.now() + ms, conversation };
}

async function decideAndWrite(loop: Loop, worker: Worker, open: OpenCycle, turn: Turn): Promise<void> {
  swapBack(worker.workspace.root, swapJournal(worker));
  const footing = await stepStartOf(worker, open);
  const { ground } = footing;
  const [step] = await meanwhile(snapshot(loop, worker, footing), () => {
    notePinEdits(loop, { strict: false });
    noteBoardEdits(loop);
  });
  const offBranch = worker.ref.kind !== 'worker' && branchProblem(loop, worker, step.status);
  if (offBranch || footing.lost) {
    const verdict = verdictFor(
      'interrupted',
      offBranch ? 'HEAD left the branch' : 'the record of where the step began was lost',
      ground.base,
      step,
      turn,
    );
    appendVerdict(loop, open, verdict);
    appendFinished(loop, open, verdict, { saved: await worker.workspace.save(ground, step, `${open.cycle}`) });
    if (offBranch) recordBranchWait(loop, offBranch);
    return;
  }
  const untouched =
    step.tree === (loop.ledger.read().pending[worker.id]?.verdict.tree ?? ground.base) && step.touchedOwn.length === 0;
  if (turn.outage && untouched && (step.changes.length === 0 || worker.workspace.inGit)) {
    loop.ledger.append({ type: 'withdrawn', cycle: open.cycle, spend: turn.spend });
    return;
  }
  const plain = withoutGate(loop, open, ground.base, step, turn);
  if (plain) return conclude(loop, worker, open, plain);
  try {
    const moved = await moveOntoTip(loop, worker, open, footing, step);
    const current = moved ? await snapshot(loop, worker, moved) : step;
    if (!moved?.conflicts.length) return await judgeAndLand(loop, worker, open, moved ?? footing, current, turn);
    const conflict = {
      message: phrase('landing.conflict', { files: listSome(moved.conflicts) }),
      repairable: true,
      free: true,
    };
    await conclude(loop, worker, open, refusal(open, conflict, moved.ground.base, current, turn, true));
  } catch (error) {
    if (!(error instanceof Interrupted || error instanceof InfraError)) throw error;
    const [outcome, reason] =
      error instanceof Interrupted
        ? (['interrupted', error.message || 'stopped during the checks'] as const)
        : (['error', error.message] as const);
    await conclude(loop, worker, open, { ...verdictFor(outcome, reason, ground.base, step, turn), attempt: false });
    if (error instanceof InfraError) throw error;
  }
}

function fromHistory(loop: Loop, cycle: number): Finished | undefined {
  const entries = loop.ledger.history();
  const judged = entries.findLast((entry) => entry.type === 'verdict' && entry.cycle === cycle);
  const finished = entries.findLast((entry) => entry.type === 'cycle' && entry.cycle === cycle);
  if (judged?.type !== 'verdict' || finished?.type !== 'cycle') return undefined;
  return { cycle, verdict: judged.verdict, commit: finished.commit, saved: finished.saved };
}

/**
 * Steps 5 and 6 of the cycle: snapshots, judges, lands and records. Called again, from any process, it returns the
 * same verdict. Undefined where the cycle was withdrawn, since the agent never got to work.
 */
export function finishCycle(loop: Loop, worker: Worker, cycle: number, turn: Turn): Promise<Finished | undefined> {
  return withLongLock(queueLock(loop), async () => {
    restoreLosses(loop);
    await completeVerdicts(loop);
    const open = loop.ledger.read().open[cycle];
    if (!open) return fromHistory(loop, cycle);
    // No result outlives a turn. The tip of several workers is the exception: no agent works there.
    if (worker.ref.kind !== 'worker') delete worker.memory.checks;
    try {
      await decideAndWrite(
        loop,
        worker,
        open,
        open.reported ? { ...turn, report: { ...open.reported, ...turn.report } } : turn,
      );
    } finally {
      if (open.landing) updateBoard(loop, open);
    }
    return open.verdict && { cycle, verdict: open.verdict, ...open.landing };
  });
}
