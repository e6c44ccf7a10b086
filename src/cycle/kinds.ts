import { applyMoves, readBoard } from '../cards/moves.ts';
import type { Loop } from '../loop/loop.ts';
import type { Worker } from '../loop/worker.ts';
import type { Opening } from '../state/entries.ts';
import type { Recorded } from '../state/subjects/cycles.ts';
import { count } from '../system/text.ts';
import type { Subject } from './brief/subject.ts';
import { workBrief } from './brief/work.ts';
import { keepOrUndo } from './keep-or-undo.ts';
import { proposalBrief } from './planning/brief.ts';
import { addReportedCards, moveOwnCards, planCardForStep } from './recording/apply-verdict.ts';
import { recordNotKept } from './recording/record.ts';
import { type StepContext, verdictFor } from './verdict.ts';

interface CycleKind {
  /** What the agent is told. */
  brief(loop: Loop, worker: Worker, subject: Subject): string;
  /** Records the verdict on a turn that ended well, and lands or undoes its step. */
  judge(context: StepContext): Promise<void>;
  /** What the verdict does to the board. It may be repeated. */
  apply(loop: Loop, cycle: Recorded): void;
}

export const CYCLE_KINDS: Record<Opening['purpose'], CycleKind> = {
  card: {
    brief: workBrief,
    judge: keepOrUndo,
    apply(loop, cycle) {
      addReportedCards(loop, cycle);
      moveOwnCards(loop, cycle);
    },
  },
  brainstorm: {
    brief: workBrief,
    judge: keepOrUndo,
    apply(loop, cycle) {
      addReportedCards(loop, cycle);
      applyMoves(loop, planCardForStep(cycle, readBoard(loop)));
    },
  },
  propose: {
    brief: proposalBrief,
    judge(context) {
      const { criteria, cards } = context.turn.report ?? {};
      const plan = cards?.length ? ` and ${count(cards.length, 'card')}` : '';
      return recordNotKept(
        context,
        verdictFor(
          'unchanged',
          `proposed ${criteria?.length ? count(criteria.length, 'criterion', 'criteria') : 'no criteria'}${plan}`,
          context,
        ),
      );
    },
    apply() {
      // The fold takes the proposal from the verdict, and the board waits until the person has agreed to it.
    },
  },
};
