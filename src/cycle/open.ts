import type { Loop } from '../loop/loop.ts';
import { cardsOf } from '../loop/loop.ts';
import { followPackages } from '../loop/prepare.ts';
import { readStepStart, recoverStepStart, type StepStart, saveStepStart } from '../loop/step-start.ts';
import { waitingSuggestions } from '../loop/suggestions.ts';
import type { Worker } from '../loop/worker.ts';
import type { Opening } from '../state/entries.ts';
import type { OpenCycle, PendingStep } from '../state/subjects/cycles.ts';
import type { Conversation } from '../state/verdict.ts';
import { maskValues } from '../system/secrets.ts';
import { forgetCheckTimes } from '../workspace/patched-dependencies.ts';
import type { Subject } from './brief/subject.ts';
import { CYCLE_KINDS } from './kinds.ts';
import { goalStamp } from './planning/asked.ts';

export interface Briefing {
  kind: 'brief';
  cycle: OpenCycle;
  brief: string;
  /** After a `waiting` report, and for a repair: the conversation to go on with. */
  conversation?: Conversation | undefined;
}

export type Task = Pick<Opening, 'purpose' | 'cards' | 'title' | 'cardSettings' | 'group'>;

/** Writes the brief and where the step starts, and opens the cycle in the ledger. */
export function openCycle(
  loop: Loop,
  worker: Worker,
  task: Task,
  start: Omit<StepStart, 'brief'>,
  subject: Omit<Subject, 'opening'>,
): Briefing {
  const { lastCycle, pending } = loop.ledger.read();
  const opening: Opening = {
    ...task,
    cycle: lastCycle + 1,
    worker: worker.id,
    workspace: worker.ref,
    base: start.base,
    suggestions: waitingSuggestions(loop),
    goal: task.purpose === 'propose' ? goalStamp(loop) : undefined,
  };
  const brief = maskValues(CYCLE_KINDS[task.purpose].brief(loop, worker, { ...subject, opening }));
  loop.mirror?.refresh();
  if (!pending[worker.id]) forgetCheckTimes(worker.store);
  saveStepStart(worker, { ...start, brief });
  const cycle = loop.ledger.append({ type: 'opened', ...opening }).open[opening.cycle] as OpenCycle;
  return { kind: 'brief', cycle, brief, conversation: pending[worker.id]?.verdict.conversation };
}

/** The same words again, unless a runner has taken the cycle over from the chat that they were written for. */
export function briefAgain(loop: Loop, worker: Worker, cycle: OpenCycle): Briefing {
  const takenOver = (loop.ledger.read().run?.startedAt ?? 0) > cycle.openedAt;
  const stored = takenOver ? undefined : readStepStart(worker)?.brief;
  const [card, ...others] = stored ? [] : cardsOf(loop, cycle);
  const brief = stored ?? CYCLE_KINDS[cycle.purpose].brief(loop, worker, { opening: cycle, card, others });
  return { kind: 'brief', cycle, brief: maskValues(brief) };
}

/** Opens the next cycle of a step that went back for repair, or whose agent asked to wait. */
export async function reopenStep(loop: Loop, worker: Worker, pending: PendingStep): Promise<Briefing> {
  const { purpose, cards, title, cardSettings, group } = pending;
  await followPackages(loop, worker);
  const [card, ...others] = cardsOf(loop, pending);
  return openCycle(
    loop,
    worker,
    { purpose, cards, title, cardSettings, group },
    await recoverStepStart(worker, pending),
    { card, others },
  );
}
