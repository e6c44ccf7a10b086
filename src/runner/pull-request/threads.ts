import type { Card } from '../../../board-adapter/index.ts';
import { inert } from '../../app/views/report/inert.ts';
import type { ReviewFacts } from '../../app/views/review/review.ts';
import { planComment } from '../../cards/comments.ts';
import { isOpen } from '../../cards/kinds.ts';
import { labelOf } from '../../cards/label.ts';
import type { Move } from '../../cards/moves.ts';
import { shortHash } from '../../system/hash.ts';
import { phrase } from '../../system/templates.ts';
import { clipStart, oneLine, plain } from '../../system/text.ts';
import type { Forge, Thread, ThreadComment } from './forge.ts';

/*
 * Review threads as cards. A card stands for the last trusted comment of its thread, and its reply ends in a mark with the
 * card's fingerprint. So the thread itself says what has been answered, whatever became of the run that answered it.
 */

const MOST_THREAD_BYTES = 20_000;
const MARK = /(?:^|\n)<!-- goal-loop answers (\w+) -->\s*$/;

const fingerprintOf = ({ id }: ThreadComment): string => shortHash('thread', id);

function answerIn({ text, isTrusted, isOwn }: ThreadComment): string | undefined {
  return isTrusted || isOwn ? MARK.exec(text)?.[1] : undefined;
}

const requestsIn = ({ comments }: Thread): ThreadComment[] =>
  comments.filter((comment) => comment.isTrusted && !answerIn(comment));

const isAnswered = ({ comments }: Thread, request: ThreadComment): boolean =>
  comments.some((comment) => answerIn(comment) === fingerprintOf(request));

/** A quotation is left out where a stranger has a part in the thread, since it may be of their words. */
function ownWords({ text }: ThreadComment, { comments }: Thread): string {
  const hasStranger = comments.some(({ isTrusted, isOwn }) => !isTrusted && !isOwn);
  return plain(hasStranger ? text.replace(/^[ \t]*>.*\r?\n?/gm, '') : text).trim();
}

export function planThreads(threads: Thread[], tip: string, cards: Card[]): Move[] {
  return threads.flatMap((thread) => {
    const requests = requestsIn(thread);
    const last = requests.at(-1);
    if (!last || isAnswered(thread, last)) return [];
    const said = requests.map(
      (comment) => `${oneLine(comment.author)} wrote on the pull request:\n\n${ownWords(comment, thread)}`,
    );
    const { path: file, line, commit = tip, code } = thread;
    const comment = {
      fingerprint: fingerprintOf(last),
      title: ownWords(last, thread) || `Answer the comment on ${file}`,
      words: clipStart(said.join('\n\n'), MOST_THREAD_BYTES),
      place: { commit, file, line },
      code: clipStart(code, 2000),
    };
    return planComment(comment, cards);
  });
}

/** Undefined while the card is open, and where the person took it off the board with no work. */
function replyFor(card: Card, { state, work }: ReviewFacts, tip: string): string | undefined {
  if (isOpen(card)) return undefined;
  const { handOff, blockedFor } = state.cards[card.id] ?? {};
  const commit = work.ofCard.get(card.id)?.at(-1);
  if (commit) return phrase('reply.done', { commit: commit.id, subject: inert(commit.subject) });
  return handOff && phrase('reply.declined', { commit: tip, account: inert(blockedFor ?? '') });
}

/** The branch must be pushed up to `tip`, so that the commits that the replies name are there. */
export async function replyToThreads(forge: Forge, threads: Thread[], facts: ReviewFacts, tip: string): Promise<void> {
  const byFingerprint = new Map(facts.cards.map((card) => [labelOf(card).fingerprint, card]));
  for (const thread of threads) {
    for (const request of requestsIn(thread).filter((each) => !isAnswered(thread, each))) {
      const card = byFingerprint.get(fingerprintOf(request));
      const reply = card && replyFor(card, facts, tip);
      if (reply) await forge.reply(thread, `${reply}\n\n<!-- goal-loop answers ${fingerprintOf(request)} -->`);
    }
  }
}
