import { isAbsolute } from 'node:path';
import type { Card } from '../../../../board-adapter/index.ts';
import { isClosed, isOpen } from '../../../cards/kinds.ts';
import { labelOf } from '../../../cards/label.ts';
import type { Loop } from '../../../loop/loop.ts';
import type { CodePlace } from '../../../state/review.ts';
import type { LoopState } from '../../../state/state.ts';
import { writersOfLines } from '../diff/authors.ts';
import { isObjectName } from '../diff/diff.ts';
import type { Work } from '../work.ts';

/** A finding of the reviewer's, or a comment, and what has become of it. */
export interface Feedback {
  /** Its own card. */
  card: number;
  by: 'reviewer' | 'comment';
  title: string;
  /** `open` is the agent's to work on, and `waits` the person's to decide. */
  state: 'open' | 'waits' | 'fixed' | 'dismissed';
  file: string | null;
  /** In the file as `commit` has it. */
  line: number | null;
  commit: string | null;
  /** The cards whose work it finds fault with. */
  about: number[];
}

export const stands = ({ state }: Feedback): boolean => state === 'open' || state === 'waits';

function stateOfFeedback(card: Card, state: LoopState, work: Work): Feedback['state'] {
  if (isOpen(card)) return 'open';
  const { doubtsUntilWork = [], commits = [] } = state.cards[card.id] ?? {};
  const hasWork = work.commits ? work.ofCard.has(card.id) : commits.length > 0;
  if (hasWork && doubtsUntilWork.length === 0) return 'fixed';
  return isClosed(card) ? 'dismissed' : 'waits';
}

/** A reviewer may write a path from another folder, or with its line after it. */
function placeOnBranch({ file, line }: CodePlace, { commits = [] }: Work): Pick<CodePlace, 'file' | 'line'> {
  const [, written, numberAfter] = /^(?:\.\/)?(.+?)(?::(\d+)[\d:-]*)?$/.exec(file ?? '') ?? [];
  if (!written) return {};
  const paths = commits.flatMap(({ files }) => files);
  const like =
    paths.find((path) => written.endsWith(`/${path}`) && isAbsolute(written)) ??
    paths.find((path) => path.endsWith(`/${written}`));
  return {
    file: paths.includes(written) ? written : (like ?? written),
    line: line ?? (Number(numberAfter) || undefined),
  };
}

/** The card that wrote the line. Where none did, or no line is named, all that changed the file. */
async function cardsAt(
  { root, ledger }: Loop,
  { commit, file, line }: CodePlace,
  { commits = [] }: Work,
): Promise<number[]> {
  const touching = commits.filter(({ files }) => file && files.includes(file));
  const base = ledger.read().branch?.base;
  const mayTell = touching.length > 1 && base && file && line && [base, commit].every(isObjectName);
  const writer = mayTell && (await writersOfLines(root, base, commit, file)).get(line);
  const own = touching.filter(({ id }) => id === writer);
  return (own.length > 0 ? own : touching).flatMap(({ cards }) => cards);
}

export async function feedbackOf(loop: Loop, cards: Card[], work: Work): Promise<Feedback[]> {
  const state = loop.ledger.read();
  const all: Feedback[] = [];
  for (const card of cards) {
    const { kind, fingerprint = '' } = labelOf(card);
    if (kind !== 'reviewer' && kind !== 'comment') continue;
    const said = state.codePlaces[fingerprint];
    const place = said && { ...said, ...placeOnBranch(said, work) };
    const feedback: Feedback = {
      ...{ card: card.id, by: kind, title: card.title, state: stateOfFeedback(card, state, work) },
      ...{ file: place?.file ?? null, line: place?.line ?? null, commit: place?.commit ?? null, about: [] },
    };
    const authors = place && stands(feedback) ? await cardsAt(loop, place, work) : [];
    const about = new Set([...(place?.card ? [place.card] : []), ...authors]);
    all.push({ ...feedback, about: [...about].filter((id) => id !== card.id) });
  }
  return all;
}
