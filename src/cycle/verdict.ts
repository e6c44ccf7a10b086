import { type GateFinding, has, messagesOf, type Objection, ofKind } from '../gate/findings.ts';
import { mayEditTests } from '../gate/submission.ts';
import type { Loop } from '../loop/loop.ts';
import { saveLog } from '../loop/loop.ts';
import type { StepStart } from '../loop/step-start.ts';
import { notesOnCost } from '../loop/turn-cost.ts';
import type { Worker } from '../loop/worker.ts';
import type { OpenCycle } from '../state/subjects/cycles.ts';
import type { Conversation, Outcome, Report, Spend, Verdict } from '../state/verdict.ts';
import { phrase } from '../system/templates.ts';
import { clip, clipStart, oneLine } from '../system/text.ts';
import type { Step } from '../workspace/workspace.ts';

/** How the agent's turn went, as its driver saw it. */
export interface Turn {
  report?: Report | undefined;
  said?: string | undefined;
  spend?: Spend | undefined;
  conversation?: Conversation | undefined;
  notes?: string[] | undefined;
  /** The step as it was read while it waited in the merge queue. */
  read?: Step | undefined;
  /** The tests that were seen to flip meanwhile. */
  flips?: GateFinding[] | undefined;
  /** The turn did not end well, so the step is not judged. */
  cutShort?: { outcome: 'interrupted' | 'error' | 'rejected'; reason: string };
  /** The turn was ended at its time limit, with these words. Its step is judged, if it has one. */
  timedOut?: string;
  /** The agent's service was unavailable. No attempt is spent, and work that was begun is left pending. */
  outage?: string;
}

/** A turn that has ended, and the step that it left. */
export interface StepContext {
  loop: Loop;
  worker: Worker;
  open: OpenCycle;
  start: StepStart;
  step: Step;
  turn: Turn;
}

const FILES_LISTED = 20;

export function verdictFor(
  outcome: Outcome,
  reason: string,
  { start: { base }, step, turn }: Pick<StepContext, 'step' | 'turn'> & { start: { base: string } },
): Verdict {
  return {
    outcome,
    reason: oneLine(reason, 1200),
    attempt: outcome !== 'kept' && outcome !== 'waiting' && outcome !== 'interrupted',
    doubts: [],
    notes: [...(turn.notes ?? []), ...notesOnCost(turn.spend)],
    report: turn.report,
    said: turn.said ? clipStart(turn.said, 1500) : undefined,
    spend: turn.spend,
    cutOff: turn.timedOut ? true : undefined,
    tree: step.tree,
    base,
    head: step.status.head,
    files: step.changes.slice(0, FILES_LISTED).map(({ path }) => path),
    fileCount: step.changes.length,
  };
}

export function withFindings(verdict: Verdict, findings: GateFinding[], { cardSettings, frozen }: OpenCycle): Verdict {
  const kept = verdict.outcome === 'kept';
  const doubts = messagesOf(findings, 'doubt');
  const flaky = ofKind(findings, 'flaky').map(({ id, name }) => ({ id, name }));
  const edited = ofKind(findings, 'edited-check');
  const wholeStep = verdict.fileCount > FILES_LISTED ? [] : verdict.files.map((path) => ({ path }));
  const grounds = ofKind(findings, 'doubt').map(({ message, about = wholeStep, fact }) => [
    message,
    { base: verdict.base, about, fact },
  ]);
  const ifKept = <T>(items: T[]): T[] | undefined => (kept && items.length > 0 ? items : undefined);
  // An edit that a person is going to look at, or has allowed, needs no audit.
  const needsAudit = doubts.length === 0 && !has(findings, 'adapted-tests') && !mayEditTests({ cardSettings, frozen });
  return {
    ...verdict,
    doubts: kept ? doubts : verdict.doubts,
    notes: [...verdict.notes, ...messagesOf(findings, 'note')],
    grounds: ifKept(grounds) && verdict.base ? Object.fromEntries(grounds) : undefined,
    broke: ifKept(ofKind(findings, 'broke').map(({ check }) => check)),
    wroteTests: ifKept(ofKind(findings, 'wrote-tests').flatMap(({ keys }) => keys)),
    flaky: flaky.length > 0 ? flaky : undefined,
    score: ofKind(findings, 'score')[0]?.score,
    audit: kept && edited.length > 0 ? Object.fromEntries(edited.map(({ path }) => [path, needsAudit])) : undefined,
  };
}

/** The agent's case against a red test, unless the person has answered one on this card. */
export function wrongTestClaimOf({ loop, open, turn }: StepContext): string | undefined {
  const { cards } = loop.ledger.read();
  return open.cards.some((id) => cards[id]?.wrongTestClaim?.isAnswered) ? undefined : turn.report?.wrongTest;
}

export function mayRepair({ open, turn }: StepContext): boolean {
  return open.repairs < open.frozen.settings.repairs && turn.report?.status !== 'blocked';
}

/** A failed check goes back for repair while there are repairs left. Anything else is undone. */
export function refusal(context: StepContext, objection: Objection): Verdict {
  const { loop, worker, open, turn } = context;
  const { message, detail, output, repairable, free, questioned } = objection;
  const repair = repairable && (free ? turn.report?.status !== 'blocked' : mayRepair(context));
  if (repairable && !repair && worker.ref.kind === 'checkout') worker.cache.noteFailedRepairs();
  return {
    ...verdictFor(repair ? 'repair' : 'rejected', message, context),
    detail: detail ? clip(detail, 4000) : undefined,
    log: output && saveLog(loop, `refused-card-${open.cards[0] ?? 'none'}`, output),
    attempt: !free,
    questioned,
    conversation: repair ? turn.conversation : undefined,
    dispute: repair ? undefined : wrongTestClaimOf(context),
    doubts: repair || worker.workspace.inGit ? [] : [phrase('doubt.no-undo', { reason: message })],
  };
}
