import type { Card } from '../../../board-adapter/index.ts';
import { isPersons, isReviewers, openDoubts } from '../../cards/kinds.ts';
import { ownText, storedFinding } from '../../cards/text.ts';
import { servicesWords } from '../../checks/services/with-services.ts';
import { readGoalText } from '../../config/documents.ts';
import type { Loop } from '../../loop/loop.ts';
import { git } from '../../system/git.ts';
import { maskSecrets } from '../../system/secrets.ts';
import { renderTemplate } from '../../system/templates.ts';
import { clip, codeSpan, fenced, oneLine } from '../../system/text.ts';

const DIFF_BYTES = 100_000;
const MOST_CARDS = 60;
const MOST_DOUBTS = 20;

export interface ReviewSubject {
  base: string;
  commit: string;
  final: boolean;
  /** For one step: the card that it was made on. */
  card: Card | undefined;
}

/** The goal, the plan, the diff and the doubts. Nothing that the working agent has said of its work goes in. */
export async function reviewBrief(loop: Loop, { base, commit, final, card }: ReviewSubject): Promise<string> {
  const state = loop.ledger.read();
  const { cards } = loop.board.list();
  const diff = await git(loop.root, [
    'diff',
    '--no-color',
    '--no-ext-diff',
    '-M',
    '-D',
    '--stat',
    '--patch',
    base,
    commit,
    '--',
  ]);
  const doubts = cards
    .flatMap((each) => (isReviewers(each) ? [] : openDoubts(each, state)))
    .map((doubt) => oneLine(state.doubtSubjects[doubt]?.fact ?? doubt, 800));
  return renderTemplate('review.md', {
    ...{ project: loop.project, goal: readGoalText(loop.anchor), base, final },
    card: card && fenced([card.title, ownText(card), storedFinding(card)].filter(Boolean).join('\n\n')),
    criteria: state.frozen.criteria.map(({ command, label }) => `${codeSpan(maskSecrets(command))} ${label}`.trim()),
    cards: cards
      .filter((each) => isPersons(each) && each.status !== 'archived')
      .slice(0, MOST_CARDS)
      .map((each) => `Card ${each.id}: ${oneLine(`${each.title} ${ownText(each)}`, 400)}`),
    services: servicesWords(state.frozen.settings),
    hasDoubts: doubts.length > 0,
    doubts: doubts.slice(0, MOST_DOUBTS),
    isCut: Buffer.byteLength(diff) > DIFF_BYTES,
    diff: fenced(maskSecrets(clip(diff, DIFF_BYTES)), 'diff'),
  });
}
