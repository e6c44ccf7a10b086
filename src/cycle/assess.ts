import type { Card } from '../../board-adapter/index.ts';
import { isOpen } from '../cards/kinds.ts';
import { applyPlan, mayBeHandedOff, planCards, withCards } from '../cards/match.ts';
import { handOff, isClaimedByOthers } from '../cards/moves.ts';
import { allFindings, readSources } from '../cards/sources.ts';
import { tagValue, termsOf } from '../cards/terms.ts';
import type { CheckResults } from '../checks/results.ts';
import type { Finding } from '../discovery/finding.ts';
import { type CriterionResult, ensureScore, recordStanding, runCriteria, scoreCriterion } from '../loop/dod.ts';
import type { Loop } from '../loop/loop.ts';
import { isLoopsClaim, type Worker } from '../loop/worker.ts';
import { shortHash } from '../system/hash.ts';
import { codeSpan } from '../system/text.ts';
import { writtenBetween } from '../workspace/file-stamps.ts';
import type { TreeStatus } from '../workspace/workspace.ts';
import { noteByproducts } from './byproducts.ts';

/** Where the work stands at the branch's tip. */
export interface Assessment {
  readings: CheckResults;
  /** Taken before the checks ran. */
  survey: TreeStatus;
  /** The survey was worked out from the last landing, so the files still need a look. */
  assumed?: boolean;
  cards: Card[];
  findings: Finding[];
  criteria: CriterionResult[];
}

export function criterionFingerprint({ command, isScore }: CriterionResult): string {
  return shortHash('criterion', isScore ? 'score' : command);
}

/** Hands the card off if it has a command of its own, and that passes. */
export async function tryProof(loop: Loop, card: Card, readings: CheckResults): Promise<Card | undefined> {
  const state = loop.ledger.read();
  const { verify } = termsOf(card, state);
  if (!verify || !mayBeHandedOff(card, state) || isClaimedByOthers(loop, card)) return undefined;
  return (await readings.run(verify)).passed ? handOff(loop, card, `${codeSpan(verify)} passes`, true) : undefined;
}

/** A card that the loop handed off, and that is open again with no finding to blame, was moved by a person. */
function noteSentBack(loop: Loop, cards: Card[]): void {
  const state = loop.ledger.read();
  for (const card of cards) {
    if (state.cards[card.id]?.handOff && isOpen(card))
      loop.ledger.append({ type: 'sent-back', card: card.id, note: '' });
  }
}

/** Hands off every card whose finding is gone, makes cards for new findings, and then runs the DoD. */
export async function takeStock(
  loop: Loop,
  worker: Worker,
  readings: CheckResults,
  survey: TreeStatus,
  listed: Card[],
): Promise<Assessment> {
  const state = loop.ledger.read();
  noteSentBack(loop, listed);
  await readings.tests();
  await readings.all(state.pin.settings.verify);
  const sources = await readSources(loop, worker, readings, survey.head, listed);
  let cards = applyPlan(loop, planCards(listed, sources, state, { topUp: true }), listed);
  for (const card of cards.filter(({ claimed_by }) => isLoopsClaim(loop, claimed_by))) {
    cards = withCards(cards, [(await tryProof(loop, card, readings)) ?? card]);
  }
  await ensureScore(loop, readings, survey.head);
  const criteria = [...(await runCriteria(state, readings)), ...scoreCriterion(state)];
  const met = new Map(criteria.filter(({ passed }) => passed).map((result) => [criterionFingerprint(result), result]));
  for (const card of met.size > 0 ? cards : []) {
    const result = met.get(tagValue(card, 'fp') ?? '');
    if (result && mayBeHandedOff(card, state))
      cards = withCards(cards, [handOff(loop, card, `${codeSpan(result.command)} passes`, true)]);
  }
  const findings = allFindings(sources);
  recordStanding(loop, criteria, readings, findings.length);
  return { readings, survey, cards, findings, criteria };
}

/** Learns what the checks wrote since the survey, and returns the files as they are once that is put back. */
export async function surveyAfterChecks(
  loop: Loop,
  { workspace }: Worker,
  { readings, survey, assumed }: Assessment,
): Promise<TreeStatus> {
  if (readings.ran === 0 && !assumed) return survey;
  const look = (): Promise<TreeStatus> => workspace.survey(loop.ledger.read().byproducts);
  const after = await look();
  const { edits } = noteByproducts(loop, writtenBetween(survey, after), [], []);
  if (edits.length === 0) return after;
  await readings.afresh().all([...readings.results.keys()]);
  noteByproducts(loop, writtenBetween(after, await look()), [], edits);
  return look();
}
