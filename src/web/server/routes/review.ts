import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import * as z from 'zod/mini';
import { commentOnLine } from '../../../app/comment.ts';
import type { Rejection } from '../../../app/review.ts';
import { approve, reject } from '../../../app/review.ts';
import { changeOfBranch } from '../../../app/views/diff/change.ts';
import { isObjectName } from '../../../app/views/diff/diff.ts';
import { shownLines } from '../../../app/views/diff/lines.ts';
import { requirementsOf } from '../../../app/views/review/requirements.ts';
import type { ReviewItem } from '../../../app/views/review/review.ts';
import { reviewFacts, waitingForReview } from '../../../app/views/review/review.ts';
import { screenshotFile } from '../../../cycle/review/browser.ts';
import { Refusal } from '../../../system/errors.ts';
import { ifPresent } from '../../../system/files.ts';
import { count } from '../../page/words.ts';
import { anyText, flag, orConflict, readBody, send, text, texts, whole } from '../json.ts';
import type { Loops } from '../loops.ts';
import { idOf } from './cards.ts';

const IDS = z.array(whole, "must be a list of cards' ids");
const LINES = {
  from: text,
  to: text,
  paths: texts,
  doubts: z.optional(texts),
  feedback: z.optional(IDS),
  with_cards: z.optional(flag),
};

function approvalWords({ id, waits, feedback }: ReviewItem): string {
  if (waits === 'question') return `You agree that the test of card ${id} is wrong.`;
  return feedback?.state === 'waits' ? `Card ${id} is dismissed.` : `Card ${id} is approved.`;
}

function rejectionWords(id: number, { reverted, withdrawn }: Rejection): string {
  const lost = withdrawn.map((card) => ` Card ${card.id} has lost its proof: ${card.why}`);
  const more = lost.length > 3 ? ` So have ${lost.length - 3} more.` : '';
  return `Card ${id} is back in todo${reverted ? `, and reverted in ${reverted.slice(0, 7)}` : ''}.${lost.slice(0, 3).join('')}${more}`;
}

/** What a review shows, and its verdicts. */
export function reviewRoutes(loops: Loops): Hono {
  return new Hono()
    .get('/review', async (c) => send(c, waitingForReview(await reviewFacts(loops.of(c)))))
    .get('/requirements', async (c) => send(c, requirementsOf(await reviewFacts(loops.of(c)))))
    .get('/diff', async (c) => send(c, await changeOfBranch(loops.of(c), await reviewFacts(loops.of(c)))))
    .post('/lines', async (c) => {
      const [loop, wanted] = [loops.of(c), await readBody(c, LINES)];
      if (![wanted.from, wanted.to].every(isObjectName) || wanted.paths.length === 0)
        throw new Refusal('Give from, to and paths as a change lists them.');
      return send(c, await shownLines(loop, wanted, wanted.feedback?.length ? (await reviewFacts(loop)).feedback : []));
    })
    .get('/cards/:id/screenshot', (c) => {
      const picture = ifPresent(() => readFileSync(join(loops.of(c).anchor, screenshotFile(idOf(c)))));
      if (!picture) throw new HTTPException(404, { message: `Card ${idOf(c)} has no screenshot.` });
      return c.body(new Uint8Array(picture), 200, { 'Content-Type': 'image/png' });
    })
    .post('/comments', async (c) => {
      const comment = await readBody(c, { path: text, line: whole, text: anyText, commit: z.optional(text) });
      const { id } = await commentOnLine(loops.of(c), comment, 'dashboard');
      return send(c, { message: `Your comment is card ${id}, for the agent to work on.`, id }, 201);
    })
    .post('/review/approve', async (c) => {
      const { cards: ids, only_proven } = await readBody(c, { cards: IDS, only_proven: z.optional(flag) });
      const approved = await orConflict(approve(loops.of(c), { ids, onlyProven: only_proven }, 'dashboard'));
      return send(c, { message: `${count(approved.length, 'card is', 'cards are')} approved.` });
    })
    .post('/cards/:id/approve', async (c) => {
      await readBody(c, {});
      const approved = await orConflict(approve(loops.of(c), { ids: [idOf(c)] }, 'dashboard'));
      return send(c, { message: approved.map(approvalWords).join() });
    })
    .post('/cards/:id/reject', async (c) => {
      const verdict = await readBody(c, { note: text, revert: z.optional(flag) });
      const rejection = await orConflict(reject(loops.of(c), idOf(c), verdict, 'dashboard'));
      return send(c, { message: rejectionWords(idOf(c), rejection), ...rejection });
    });
}
