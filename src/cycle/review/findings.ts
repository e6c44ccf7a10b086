import { basename } from 'node:path';
import { snapshotDoubts } from '../../cards/doubts.ts';
import { evidenceOf } from '../../cards/evidence.ts';
import { isFeedback, isOpen } from '../../cards/kinds.ts';
import { findByFingerprint, kindOf, tagsFor } from '../../cards/label.ts';
import type { BoardState, Move } from '../../cards/moves.ts';
import { onCard, record } from '../../cards/moves.ts';
import { PROOFS } from '../../cards/proofs.ts';
import { findingText } from '../../cards/text.ts';
import type { LoopState } from '../../state/state.ts';
import { fingerprintOfReviewers } from '../../state/subjects/cards.ts';
import { phrase, renderTemplate } from '../../system/templates.ts';
import { codeSpan, fenced, fileAndLine, listSome, oneLine } from '../../system/text.ts';

/** What the review after that finds is left to the person. */
const MOST_ROUNDS = 2;

/** The reviewer is shown each changed snapshot. One against which it says nothing was asked for. */
function planConfirmedSnapshots(
  state: LoopState,
  { final, problem, findings }: NonNullable<LoopState['review']>,
): Move[] {
  if (!final || problem) return [];
  return snapshotDoubts(state).flatMap(({ doubt, card, paths }): Move[] => {
    const isContested = findings.some(
      (finding) => finding.card === card || paths.some((path) => JSON.stringify(finding).includes(basename(path))),
    );
    if (isContested) return [];
    const note = phrase('review.snapshot', { files: listSome(paths) });
    return [record({ type: 'doubt-gone', doubt, wasConfirmed: true }), { kind: 'note', id: card, note }];
  });
}

/** Puts the last review's findings on the board: as work, or as doubts. It may be repeated. */
export function planReviewFindings({ cards, state }: BoardState): Move[] {
  const { review } = state;
  if (!review || review.settled) return [];
  const { commit, round } = review;
  const isLeft = round > MOST_ROUNDS;
  const moves = review.findings.flatMap(({ title, body, file, line }) => {
    const fingerprint = fingerprintOfReviewers(commit, title);
    const values = {
      body: body && fenced(body),
      file: file && codeSpan(fileAndLine(file, line)),
    };
    const fields = {
      title: oneLine(title),
      body: findingText(renderTemplate('findings/reviewer.md', values).trim()),
      tags: tagsFor({ kind: 'reviewer', fingerprint, round }),
      status: isLeft ? 'review' : 'todo',
    };
    const doubts = [phrase('doubt.reviewer', { title: fields.title, body: oneLine(body ?? '', 500) })];
    return onCard(findByFingerprint(cards, fingerprint), fields, (card) =>
      isLeft ? [record({ type: 'doubted', card, doubts, untilWork: true })] : [],
    );
  });
  const notes = (review.cards ?? []).flatMap((answer): Move[] => {
    const { id, met, screenshot } = answer;
    const words = met ? PROOFS.review(answer).proof : evidenceOf(answer, state).proof;
    const line = `${words}${screenshot ? ` (${screenshot})` : ''}`;
    const isOnBoard = cards.some((card) => card.id === id);
    return isOnBoard ? [{ kind: 'note-evidence', id, line, proven: evidenceOf(answer, state).proven }] : [];
  });
  return [...notes, ...moves, ...planConfirmedSnapshots(state, review), record({ type: 'review-settled' })];
}

/** At the finish, feedback that the agent could not or would not act on is left to the person. */
export function planDeclinedFeedback({ cards }: BoardState): Move[] {
  return cards
    .filter((card) => isFeedback(card) && isOpen(card))
    .flatMap((card): Move[] => {
      const doubts = [phrase(`doubt.${kindOf(card)}`, { title: card.title, account: card.block_reason })];
      return [
        record({ type: 'doubted', card: card.id, doubts, untilWork: true }),
        { kind: 'hand-off', card, proof: PROOFS.none('the agent did not fix it') },
      ];
    });
}

/** Why the finished work has had no review, where one was due and could not be had. */
export function whyUnreviewed({ review }: LoopState): string | undefined {
  return review?.final ? review.problem : undefined;
}
