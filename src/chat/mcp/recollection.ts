import { ownCycle } from '../../app/step.ts';
import { statusOf } from '../../app/views/status.ts';
import { readGoalText } from '../../config/documents.ts';
import { readLearnings } from '../../config/notes.ts';
import { toReport } from '../../cycle/replies/report.ts';
import type { Loop } from '../../loop/loop.ts';
import { openCycles } from '../../state/state.ts';
import type { Report } from '../../state/verdict.ts';
import { clip, clipStart, oneLine } from '../../system/text.ts';

const RECENT = 10;
const TRIED_BYTES = 1200;
const GOAL_BYTES = 8000;

/** Adds to the report of the open cycle or, with none open, of the next. Returns that cycle's number. */
export function remember(loop: Loop, { phase, ...words }: Report & { phase?: string | undefined }): number {
  return loop.ledger.transact((state) => {
    const byRunner = state.run?.driver.kind === 'runner';
    const open = byRunner ? ownCycle(loop) : openCycles(state).find(({ verdict }) => !verdict);
    const cycle = open?.cycle ?? state.lastCycle + 1;
    const report = toReport(words) ?? {};
    const earlier = (open ?? state).reported?.tried;
    if (earlier && report.tried)
      report.tried = earlier.includes(report.tried) ? earlier : clipStart(`${earlier}; ${report.tried}`, TRIED_BYTES);
    loop.ledger.append({ type: 'reported', cycle, report, phase: phase && oneLine(phase, 128) });
    return cycle;
  });
}

/** What an agent needs after it has lost its context. */
export async function recall(loop: Loop): Promise<object> {
  const { state, reason, cycles, dod, working } = await statusOf(loop);
  const tried = new Map<number, string>();
  const verdicts: object[] = [];
  let phase: string | null = null;
  for (const entry of loop.ledger.history()) {
    if (entry.type === 'reported') {
      phase = entry.phase ?? phase;
      if (entry.report.tried) tried.set(entry.cycle, entry.report.tried);
    } else if (entry.type === 'verdict' && entry.verdict.report?.tried) {
      if (!tried.has(entry.cycle)) tried.set(entry.cycle, entry.verdict.report.tried);
    } else if (entry.type === 'cycle')
      verdicts.push({ cycle: entry.cycle, outcome: entry.outcome, reason: entry.reason });
  }
  const { next, run } = loop.ledger.read();
  return {
    goal: clip(readGoalText(loop.anchor), GOAL_BYTES),
    ...{ state, reason, cycles, dod, working, phase },
    instruction: run?.message || null,
    next: next?.text ?? null,
    tried: [...tried].slice(-RECENT).map(([cycle, approach]) => ({ cycle, approach })),
    verdicts: verdicts.slice(-RECENT),
    learnings: readLearnings(loop.anchor),
  };
}
