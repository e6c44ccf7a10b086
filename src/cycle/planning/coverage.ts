import type { Card } from '../../../board-adapter/index.ts';
import { cardNamed } from '../../cards/reported.ts';
import type { AgentsProposal } from '../../state/subjects/goal.ts';
import type { ReportedCard, Requirement } from '../../state/verdict.ts';
import { phrase } from '../../system/templates.ts';
import { listSome, oneLine } from '../../system/text.ts';

/* Whether a proposal covers what was asked. */

const wordsOf = (text: string): string => ` ${(text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join(' ')} `;

/** Each requirement has its card, or a reason why it is left out. */
export function requirementProblems({ requirements, cards }: AgentsProposal, onBoard: Card[]): string[] {
  const uncovered = requirements.filter(({ card, leftOut }) => !leftOut && !(card && cardNamed(card, cards, onBoard)));
  const texts = uncovered.map(({ text }) => `"${oneLine(text, 100)}"`);
  return texts.length > 0 ? [phrase('proposal.uncovered', { requirements: listSome(texts, 10) })] : [];
}

/** The open checkboxes that no requirement names by number, and that no card or requirement has the words of. */
export function uncoveredBoxes(boxes: string[], { requirements, cards }: AgentsProposal, onBoard: Card[]): string[] {
  const named = new Set(requirements.flatMap((requirement) => requirement.boxes ?? []));
  const texts = [
    ...[...cards, ...onBoard].map(({ title, body = '' }) => wordsOf(`${title} ${body}`)),
    ...requirements.map(({ text }) => wordsOf(text)),
  ];
  return boxes.filter((box, index) => !named.has(index + 1) && !texts.some((text) => text.includes(wordsOf(box))));
}

/** The cards, each with the requirements that it covers, which its agent and the reviewer then read. */
export function withRequirements(cards: ReportedCard[], requirements: Requirement[]): ReportedCard[] {
  return cards.map((card) => {
    const own = requirements.filter((each) => each.card && cardNamed(each.card, cards, []) === card);
    const list = own.length > 0 ? ['It covers:', ...own.map(({ text }) => `- ${oneLine(text, 600)}`)].join('\n') : '';
    return { ...card, body: [card.body, list].filter(Boolean).join('\n\n') };
  });
}
