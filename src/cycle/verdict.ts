import type { Objection, Remarks } from '../gate/submission.ts';
import type { Outcome, Report, Spend, Verdict } from '../ledger/entries.ts';
import type { OpenCycle } from '../ledger/state.ts';
import { phrase } from '../system/templates.ts';
import { clip, clipStart, oneLine } from '../system/text.ts';
import type { Step } from '../workspace/workspace.ts';

/** How the agent's turn went, as its driver saw it. */
export interface Turn {
  report?: Report | undefined;
  said?: string | undefined;
  spend?: Spend | undefined;
  conversation?: string | undefined;
  notes?: string[] | undefined;
  /** The turn did not end well, so the step is not judged. */
  cutShort?: { outcome: 'interrupted' | 'error' | 'rejected'; reason: string };
  /** The agent's service was unavailable. No attempt is spent, and work that was begun is left pending. */
  outage?: string;
}

const FILES_LISTED = 20;

export function verdictFor(outcome: Outcome, reason: string, base: string, step: Step, turn: Turn): Verdict {
  return {
    outcome,
    reason: oneLine(reason, 1200),
    attempt: outcome !== 'kept' && outcome !== 'waiting' && outcome !== 'interrupted',
    doubts: [],
    notes: turn.notes ?? [],
    report: turn.report,
    said: turn.said ? clipStart(turn.said, 1500) : undefined,
    spend: turn.spend,
    tree: step.tree,
    base,
    head: step.status.head,
    files: step.changes.slice(0, FILES_LISTED).map(({ path }) => path),
    fileCount: step.changes.length,
  };
}

export function withRemarks(
  verdict: Verdict,
  { doubts, notes, flaky, score, edited }: Remarks,
  mayEditTests: boolean,
): Verdict {
  const kept = verdict.outcome === 'kept';
  return {
    ...verdict,
    doubts: kept ? doubts : verdict.doubts,
    notes: [...verdict.notes, ...notes],
    flaky: flaky.length > 0 ? flaky : undefined,
    score,
    // An edit that a person is going to look at, or has allowed, needs no audit.
    audit:
      kept && edited.length > 0
        ? Object.fromEntries(edited.map((path) => [path, doubts.length === 0 && !mayEditTests]))
        : undefined,
  };
}

/** A failed check goes back for repair while there are repairs left. Anything else is undone. */
export function refusal(
  open: OpenCycle,
  objection: Objection,
  base: string,
  step: Step,
  turn: Turn,
  inGit: boolean,
): Verdict {
  const { message, detail, repairable, free } = objection;
  const repair = repairable && (free || open.repairs < open.pin.settings.repairs) && turn.report?.status !== 'blocked';
  return {
    ...verdictFor(repair ? 'repair' : 'rejected', message, base, step, turn),
    detail: detail ? clip(detail, 4000) : undefined,
    attempt: !free,
    doubts: repair || inGit ? [] : [phrase('doubt.no-undo', { reason: message })],
  };
}
