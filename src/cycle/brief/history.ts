import { join } from 'node:path';
import { isOpen } from '../../cards/kinds.ts';
import { rounded } from '../../checks/score.ts';
import type { Loop } from '../../loop/loop.ts';
import type { LoopState } from '../../state/state.ts';
import type { KeptStep } from '../../state/subjects/branch.ts';
import { plainReason } from '../../state/verdict.ts';
import { clip, codeSpan, fenced, oneLine } from '../../system/text.ts';
import type { Size, Subject } from './subject.ts';

function keptLine({ card, summary, files, fileCount }: KeptStep, size: Size): string {
  const more = fileCount > files.length ? ` and ${fileCount - files.length} more` : '';
  const where = files.length > 0 ? ` (${oneLine(files.join(', '), size(160))}${more})` : '';
  return `${card === undefined ? '' : `Card ${card}: `}${oneLine(summary, size(120))}${where}`;
}

/** What an agent planned next, unless that is the business of a card that is still open. */
function nextOf({ cards, next }: LoopState, { card, assessment }: Subject): string | undefined {
  const isAnothers =
    card && assessment?.cards.some((other) => other.id === next?.card && other.id !== card.id && isOpen(other));
  return cards[card?.id ?? 0]?.next ?? (isAnothers || (card && next?.card === card.id) ? undefined : next?.text);
}

/** What earlier cycles did, and what came of it. */
export function historyValues({ anchor }: Loop, state: LoopState, subject: Subject, size: Size): object {
  const { opening, card, assessment } = subject;
  const logAt = (log: string | undefined): string | undefined => log && codeSpan(join(anchor, log));
  const undone = state.pending[opening.worker] ? undefined : state.undone[card?.id ?? 0];
  const kept = state.keptSteps.slice(-size(8));
  const record = card && state.cards[card.id];
  const pending = state.pending[opening.worker]?.verdict;
  const detail = (text: string | undefined, bytes: number): string | undefined =>
    text && fenced(clip(text, size(bytes)));
  const rejected = record?.rejected.map(
    ({ cycle, tried, reason }) =>
      `Cycle ${cycle}${tried && ` (${oneLine(tried, size(200))})`}: ${oneLine(plainReason(reason), size(600))}`,
  );
  const stuck =
    opening.purpose === 'brainstorm'
      ? assessment?.cards.filter(isOpen).sort((a, b) => Number(b.blocked) - Number(a.blocked))
      : [];
  return {
    repair: pending?.outcome === 'repair' && {
      reason: clip(plainReason(pending.reason), size(800)),
      detail: detail(pending.detail, 3000),
      log: logAt(pending.log),
    },
    scores: state.score?.tried.map(
      ({ cycle, what, score, kept }) =>
        `Cycle ${cycle} (${oneLine(what, size(150))}): ${rounded(score.value)}${score.old === undefined ? '' : ` against ${rounded(score.old)}`}, ${kept ? 'kept' : 'not kept'}`,
    ),
    resumed: pending?.outcome === 'waiting',
    hasRejected: rejected?.length,
    rejected,
    rejectedDetail: detail(record?.detail, 1000),
    rejectedLog: logAt(record?.log),
    undone,
    ownCommits: (record?.sentBack?.reverted ?? record?.commits)
      ?.slice(-10)
      .map((commit) => commit.slice(0, 7))
      .join(' '),
    wasReverted: record?.sentBack?.reverted !== undefined,
    hasKept: kept.length > 0,
    kept: kept.map((step) => keptLine(step, size)),
    next: oneLine(nextOf(state, subject) ?? '', size(600)),
    stuck: stuck
      ?.slice(0, 8)
      .map(
        ({ id, title, status, block_reason }) =>
          `Card ${id} (${block_reason ? `blocked: ${oneLine(block_reason, size(250))}` : status}): ${codeSpan(oneLine(title, 100))}`,
      ),
  };
}
