import { type Context, Hono } from 'hono';
import * as z from 'zod/mini';
import type { Card, CardChange } from '../../../board-adapter/index.ts';
import { verifyOwnership, verifyWipLimits } from '../../../board-adapter/rules.ts';
import { isClaimedByOthers } from '../../cards/moves.ts';
import { noteBoardEdits } from '../../cards/outside-edits.ts';
import { withVerify } from '../../cards/terms.ts';
import type { Loop } from '../../loop/loop.ts';
import { approve, reject } from '../../operations/review.ts';
import { count } from '../../system/text.ts';
import { waitingForReview } from '../../views/review.ts';
import { cardDetail, cardSummaries, cardSummary } from '../card-view.ts';
import { anyText, flag, numberIn, orConflict, readBody, send, text, texts, whole } from '../json.ts';
import type { Loops } from '../loops.ts';

const NEW_CARD = {
  title: text,
  body: z.optional(anyText),
  verify: z.optional(text),
  status: z.optional(text),
  priority: z.optional(text),
  tags: z.optional(texts),
};

const CARD_CHANGE = {
  title: z.optional(text),
  status: z.optional(text),
  priority: z.optional(text),
  blocked: z.optional(z.union([text, z.literal(false)], 'must be the reason, or false to unblock')),
};

const idOf = (c: Context): number => numberIn("The card's id", c.req.param('id'));

/** A person's move takes the card from the loop, but not from someone else who holds it. */
function moving(loop: Loop, card: Card, status: string | undefined): CardChange {
  if (status === undefined || status === card.status) return {};
  if (isClaimedByOthers(loop, card)) verifyOwnership(loop.board, card, undefined);
  verifyWipLimits(loop.board, card, status);
  return { status, claim: null };
}

/** The board, and the verdicts of a review. */
export function cardRoutes(loops: Loops): Hono {
  return new Hono()
    .get('/cards', (c) => send(c, cardSummaries(loops.of(c))))
    .post('/cards', async (c) => {
      const loop = loops.of(c);
      const { verify, body = '', status = 'todo', ...fields } = await readBody(c, NEW_CARD);
      noteBoardEdits(loop);
      const card = loop.board.locked(() => {
        verifyWipLimits(loop.board, { class: loop.board.config().defaults.class }, status);
        return loop.board.create({ ...fields, status, body: verify ? withVerify(body, verify) : body });
      });
      return send(c, cardSummary(card, loop.ledger.read()), 201);
    })
    .get('/cards/:id', async (c) => send(c, await cardDetail(loops.of(c), idOf(c))))
    .patch('/cards/:id', async (c) => {
      const loop = loops.of(c);
      const { status, blocked, ...fields } = await readBody(c, CARD_CHANGE);
      const block = blocked === false ? null : blocked;
      noteBoardEdits(loop);
      const card = loop.board.update(idOf(c), (current) => ({ ...fields, block, ...moving(loop, current, status) }));
      return send(c, cardSummary(card, loop.ledger.read()));
    })
    .get('/review', (c) => send(c, waitingForReview(loops.of(c))))
    .post('/review/approve', async (c) => {
      const { cards } = await readBody(c, { cards: z.array(whole, "must be a list of cards' ids") });
      const approved = await orConflict(approve(loops.of(c), cards, 'dashboard'));
      return send(c, { message: `${count(approved.length, 'card is', 'cards are')} approved.` });
    })
    .post('/cards/:id/approve', async (c) => {
      await readBody(c, {});
      await orConflict(approve(loops.of(c), [idOf(c)], 'dashboard'));
      return send(c, { message: `Card ${idOf(c)} is approved.` });
    })
    .post('/cards/:id/reject', async (c) => {
      const verdict = await readBody(c, { note: text, revert: z.optional(flag) });
      const reverted = await orConflict(reject(loops.of(c), idOf(c), verdict, 'dashboard'));
      const message = `Card ${idOf(c)} is back in todo${reverted ? `, and reverted in ${reverted.slice(0, 7)}` : ''}.`;
      return send(c, { message, reverted: reverted ?? null });
    });
}
