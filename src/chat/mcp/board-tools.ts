import { z } from 'zod';
import { verifyAllowed } from '../../../board-adapter/change.ts';
import { ARCHIVED, Board, type Card, type CardChange, cardJson } from '../../../board-adapter/index.ts';
import { verifyOwnership, verifyReferences, verifyWipLimits } from '../../../board-adapter/rules.ts';
import { isClosed, isOpen } from '../../cards/kinds.ts';
import { tagsFor } from '../../cards/label.ts';
import { withVerify } from '../../cards/settings.ts';
import { openLoop } from '../../loop/loop.ts';
import { Refusal } from '../../system/errors.ts';
import { maskSecrets } from '../../system/secrets.ts';
import { clip, oneLine, plain } from '../../system/text.ts';
import { CARD_ID, type Call, TEXT, type Tool, tool, verifySomeGiven } from './tool.ts';
import { say } from './words.ts';

const PAGE = 100;
const BODY_BYTES = 20_000;

/** Past the mirror, so that an edit is looked over at the end of the cycle like any made by hand. */
const boardOf = ({ choice }: Call): Board => new Board(openLoop(choice).board.dir);

/** Whether or not a chat drives: whoever calls a tool is an agent. */
function persons(what: 'close' | 'review' | 'verdict'): Refusal {
  return new Refusal(say('persons', { act: say(`${what}.act`), fix: say(`${what}.fix`) }));
}

function verifyColumn(status: string): void {
  if (isClosed({ status })) throw persons('close');
  if (status === 'review') throw persons('review');
  if (status !== 'backlog' && status !== 'todo') throw new Refusal(say('column', { status: oneLine(status) }));
}

function outline(card: Card): object {
  const { id, title, status, priority, tags, depends_on, block_reason, claimed_by } = cardJson(card);
  return { id, title, status, priority, tags, depends_on, block_reason, claimed_by };
}

function allowed(board: Board, card: Card, change: CardChange): CardChange {
  if (!isOpen(card)) throw persons('verdict');
  if (!change.status || change.status === card.status) return change;
  verifyOwnership(board, card, undefined);
  verifyWipLimits(board, card, change.status);
  return change;
}

export const BOARD_TOOLS: Record<string, Tool> = {
  board_list: tool({
    input: { status: TEXT.optional(), offset: z.int().min(0).max(1e9).optional() },
    readOnly: true,
    run({ status, offset = 0 }, call) {
      const board = boardOf(call);
      if (status && status !== ARCHIVED) verifyAllowed('status', status, board.statuses());
      const { cards, broken } = board.list();
      const listed = cards.filter((card) => (status ? card.status === status : card.status !== ARCHIVED));
      return { total: listed.length, cards: listed.slice(offset, offset + PAGE).map(outline), broken };
    },
  }),
  board_show: tool({
    input: { id: CARD_ID },
    readOnly: true,
    run({ id }, call) {
      const card = boardOf(call).get(id);
      return { ...cardJson(card), body: clip(maskSecrets(card.body), BODY_BYTES) };
    },
  }),
  board_create: tool({
    input: {
      title: TEXT,
      body: z.string().max(100_000).optional(),
      verify: TEXT.optional(),
      status: TEXT.optional(),
      priority: TEXT.optional(),
      depends_on: z.array(CARD_ID).optional(),
    },
    run({ title, body = '', verify, status = 'todo', priority, depends_on = [] }, call) {
      verifyColumn(status);
      const board = boardOf(call);
      const words = {
        title: oneLine(maskSecrets(title)),
        body: verify ? withVerify(maskSecrets(plain(body)), verify) : maskSecrets(plain(body)),
      };
      return board.locked(() => {
        verifyReferences(board, depends_on);
        verifyWipLimits(board, { class: board.config().defaults.class }, status);
        return outline(board.create({ ...words, status, priority, depends_on, tags: tagsFor({ kind: 'idea' }) }));
      });
    },
  }),
  board_edit: tool({
    input: { id: CARD_ID, note: TEXT.optional(), priority: TEXT.optional(), status: TEXT.optional() },
    run({ id, note, priority, status }, call) {
      verifySomeGiven({ note, priority, status }, ['note', 'priority', 'status']);
      if (status) verifyColumn(status);
      const board = boardOf(call);
      // A quoted line cannot open a code block, so a note can never give the card a proof.
      const change = { note: note && `> ${oneLine(maskSecrets(note), 4000)}`, priority, status };
      return outline(board.update(id, (card) => allowed(board, card, change), 'edit'));
    },
  }),
};
