import type { Card } from '../../board-adapter/index.ts';
import { codeAround, planComment } from '../cards/comments.ts';
import { isOpen } from '../cards/kinds.ts';
import { findByFingerprint } from '../cards/label.ts';
import { applyMoves } from '../cards/moves.ts';
import { noteBoardEdits } from '../cards/outside-edits.ts';
import type { Loop } from '../loop/loop.ts';
import { completeUnfinished } from '../runner/start/lease.ts';
import { Refusal } from '../system/errors.ts';
import { fileAt, resolveCommit } from '../system/git.ts';
import { shortHash } from '../system/hash.ts';
import { maskEachLine } from '../system/secrets.ts';
import { count, oneLine } from '../system/text.ts';
import type { Caller } from './person.ts';
import { verifyIsPerson } from './person.ts';
import { branchFacts } from './views/branch.ts';

const MOST_COMMENT_BYTES = 20_000;

export interface LineComment {
  /** From the top of the repository. */
  path: string;
  line: number;
  text: string;
  /** The commit in whose file the line counts. Absent: the branch's last. */
  commit?: string | undefined;
}

/** A comment that is sent twice gets one card. One that is made again after its card was finished gets another. */
function freeFingerprint(fingerprint: string, cards: Card[]): string {
  const card = findByFingerprint(cards, fingerprint);
  return card && !isOpen(card) ? freeFingerprint(shortHash(fingerprint), cards) : fingerprint;
}

/** Makes a card of the person's comment on a line. The goal is not met while it is open. */
export async function commentOnLine(loop: Loop, comment: LineComment, caller: Caller = 'command'): Promise<Card> {
  const { path, line, text } = comment;
  verifyIsPerson(loop, 'Commenting on the work', caller);
  if (!text.trim()) throw new Refusal('The comment is empty. Say what should change.');
  if (Buffer.byteLength(text) > MOST_COMMENT_BYTES)
    throw new Refusal('The comment is over the limit of 20 KB. Shorten it.');
  await completeUnfinished(loop);
  const { tip } = await branchFacts(loop);
  if (!tip)
    throw new Refusal(`${loop.project} has no branch yet, so there is no work to comment on.`, { name: 'start' });
  const commit = await resolveCommit(loop.root, comment.commit ?? tip);
  const content = commit && (await fileAt(loop.root, commit, path))?.toString();
  if (!commit || content === undefined)
    throw new Refusal(`The loop's branch has no file ${oneLine(path)}. Name one that it has.`);
  const { length } = content.replace(/\n$/, '').split('\n');
  if (line < 1 || line > length) throw new Refusal(`${oneLine(path)} has ${count(length, 'line')}. Name one of them.`);
  const code = codeAround(maskEachLine(content.split('\n')).join('\n'), line);
  const place = { commit, file: path, line };
  const cards = noteBoardEdits(loop);
  const fingerprint = freeFingerprint(shortHash('comment', commit, path, `${line}`, text), cards);
  const moves = planComment({ fingerprint, title: text, words: text.trim(), place, code }, cards);
  return findByFingerprint(applyMoves(loop, moves, cards), fingerprint) as Card;
}
