import type { Card } from '../../../board-adapter/index.ts';
import { snapshotDoubts } from '../../cards/doubts.ts';
import { goalCardsOf } from '../../cards/evidence.ts';
import { isFeedback, isPersons, openDoubts } from '../../cards/kinds.ts';
import { ownText, storedFinding } from '../../cards/text.ts';
import { servicesWords } from '../../checks/services/with-services.ts';
import { readGoalText } from '../../config/documents.ts';
import { readContexts } from '../../config/notes.ts';
import type { Loop } from '../../loop/loop.ts';
import { unconfirmedHosts } from '../../loop/loop.ts';
import { git } from '../../system/git.ts';
import { maskSecrets } from '../../system/secrets.ts';
import { renderTemplate } from '../../system/templates.ts';
import { clip, codeSpan, fenced, listSome, oneLine } from '../../system/text.ts';

const DIFF_BYTES = 100_000;
const MOST_OTHER_CARDS = 60;
const CARD_BYTES = 4000;
const CONTEXT_BYTES = 20_000;
const MOST_DOUBTS = 20;

export interface ReviewSubject {
  base: string;
  commit: string;
  final: boolean;
  /** For one step: the card that it was made on. */
  card: Card | undefined;
  /** The goal's cards that it is to answer for in this call, and how many there are in all. */
  asked: Card[];
  total: number;
  /** It may use the running application, and has this browser for that. */
  usesServices: boolean;
  browser: string | undefined;
}

/** The goal, the plan, the diff and the doubts. Nothing that the working agent has said of its work goes in. */
export async function reviewBrief(loop: Loop, subject: ReviewSubject): Promise<string> {
  const { base, commit, final, card, asked, total, usesServices, browser } = subject;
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
    .flatMap((each) => (isFeedback(each) ? [] : openDoubts(each, state)))
    .map((doubt) => oneLine(state.doubtSubjects[doubt]?.fact ?? doubt, 800));
  const required = new Set(final ? goalCardsOf(cards, state) : []);
  const others = cards.filter((each) => isPersons(each) && each.status !== 'archived' && !required.has(each));
  const context = readContexts(loop.anchor)
    .map(({ text }) => text)
    .join('\n\n');
  return renderTemplate('review.md', {
    ...{ project: loop.project, goal: readGoalText(loop.anchor), base, final },
    card: card && fenced([card.title, ownText(card), storedFinding(card)].filter(Boolean).join('\n\n')),
    criteria: state.frozen.criteria.map(({ command, label }) => `${codeSpan(maskSecrets(command))} ${label}`.trim()),
    cards: others
      .slice(0, MOST_OTHER_CARDS)
      .map((each) => `Card ${each.id}: ${oneLine(`${each.title} ${ownText(each)}`, 400)}`),
    moreCards: Math.max(0, others.length - MOST_OTHER_CARDS),
    hasAsked: asked.length > 0,
    asked: asked.map((each) => ({
      id: each.id,
      text: fenced(`${each.title}\n\n${clip(ownText(each), CARD_BYTES)}`.trim()),
    })),
    ofTotal: asked.length < total && total,
    context: final && context && fenced(clip(context, CONTEXT_BYTES)),
    services: usesServices && servicesWords(state.frozen.settings),
    hasBrowser: browser !== undefined,
    hosts: listSome(unconfirmedHosts(loop)),
    snapshots:
      final &&
      listSome(
        snapshotDoubts(state).flatMap(({ paths }) => paths),
        200,
      ),
    hasDoubts: doubts.length > 0,
    doubts: doubts.slice(0, MOST_DOUBTS),
    isCut: Buffer.byteLength(diff) > DIFF_BYTES,
    diff: fenced(maskSecrets(clip(diff, DIFF_BYTES)), 'diff'),
  });
}
