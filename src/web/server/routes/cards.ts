import { type Context, Hono } from 'hono';
import * as z from 'zod/mini';
import type { Card, CardChange } from '../../../../board-adapter/index.ts';
import { verifyOwnership, verifyWipLimits } from '../../../../board-adapter/rules.ts';
import { cardDetail, cardSummaries, cardSummary } from '../../../app/views/cards.ts';
import { reviewFacts } from '../../../app/views/review/review.ts';
import { labelOf } from '../../../cards/label.ts';
import { isClaimedByOthers } from '../../../cards/moves.ts';
import { noteBoardEdits } from '../../../cards/outside-edits.ts';
import { settingsOnCard, withVerify } from '../../../cards/settings.ts';
import { ownText, withOwnText } from '../../../cards/text.ts';
import type { Loop } from '../../../loop/loop.ts';
import { claimOf } from '../../../loop/worker.ts';
import { Refusal } from '../../../system/errors.ts';
import { verifyUnmasked } from '../control.ts';
import { anyText, numberIn, readBody, send, text, texts } from '../json.ts';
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
  text: z.optional(anyText),
  verify: z.optional(anyText),
  status: z.optional(text),
  priority: z.optional(text),
  blocked: z.optional(z.union([text, z.literal(false)], 'must be the reason, or false to unblock')),
};

export const idOf = (c: Context): number => numberIn("The card's id", c.req.param('id'));

/** A person's move takes the card from the loop, but not from someone else who holds it. */
function moving(loop: Loop, card: Card, status: string | undefined): CardChange {
  if (status === undefined || status === card.status) return {};
  if (isClaimedByOthers(loop, card)) verifyOwnership(loop.board, card, undefined);
  verifyWipLimits(loop.board, card, status);
  // With no claim, the loop would take a card in progress for one that the person is working on.
  return { status, claim: status === 'in-progress' ? claimOf(loop, 1) : null };
}

function rewriting(card: Card, text: string | undefined, verify: string | undefined): CardChange {
  if (text === undefined && verify === undefined) return {};
  verifyUnmasked(`${text}${verify}`, card.file);
  if (verify && labelOf(card).fingerprint)
    throw new Refusal(`Card ${card.id} is proved by the check that found it, and can have no command of its own.`);
  return {
    body: withOwnText(card, withVerify(text ?? ownText(card), verify?.trim() ?? settingsOnCard(card).verify ?? '')),
  };
}

/** The board. */
export function cardRoutes(loops: Loops): Hono {
  return new Hono()
    .get('/cards', async (c) => send(c, await cardSummaries(loops.of(c))))
    .post('/cards', async (c) => {
      const loop = loops.of(c);
      const { verify, body = '', status = 'todo', ...fields } = await readBody(c, NEW_CARD);
      noteBoardEdits(loop);
      const card = loop.board.locked(() => {
        verifyWipLimits(loop.board, { class: loop.board.config().defaults.class }, status);
        return loop.board.create({ ...fields, status, body: verify ? withVerify(body, verify) : body });
      });
      return send(c, cardSummary(card, await reviewFacts(loop)), 201);
    })
    .get('/cards/:id', async (c) => send(c, await cardDetail(loops.of(c), idOf(c))))
    .patch('/cards/:id', async (c) => {
      const loop = loops.of(c);
      const { status, blocked, text: words, verify, ...fields } = await readBody(c, CARD_CHANGE);
      const block = blocked === false ? null : blocked;
      noteBoardEdits(loop);
      const card = loop.board.update(idOf(c), (current) => ({
        ...fields,
        block,
        ...rewriting(current, words, verify),
        ...moving(loop, current, status),
      }));
      return send(c, cardSummary(card, await reviewFacts(loop)));
    });
}
