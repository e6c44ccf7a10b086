import { labelOf } from '../../cards/label.ts';
import { diagnosticsFingerprint } from '../../checks/findings/diagnostics.ts';
import { testFingerprint } from '../../checks/findings/failing-tests.ts';
import type { Submission } from '../../gate/submission.ts';
import { turnedGreen } from '../../gate/test-results.ts';
import { cardsOf } from '../../loop/loop.ts';
import type { StepContext } from '../verdict.ts';

/**
 * The offered cards that a step has worked on: those that its report calls finished, or else the first, and those whose
 * file it has changed or whose test it has fixed.
 */
export async function workedCards({ loop, open, turn }: StepContext, submission: Submission): Promise<number[]> {
  if (open.cards.length <= 1) return open.cards;
  const said = open.cards.filter((id) => turn.report?.finished?.includes(id));
  const touched = new Set([
    ...submission.changes.map(({ path }) => diagnosticsFingerprint(path)),
    ...(await turnedGreen(submission)).map(({ id }) => testFingerprint(id)),
  ]);
  const seen = cardsOf(loop, open).filter((card) => touched.has(labelOf(card).fingerprint ?? ''));
  const worked = open.cards.filter((id) => said.includes(id) || seen.some((card) => card.id === id));
  return worked.length > 0 ? worked : open.cards.slice(0, 1);
}
