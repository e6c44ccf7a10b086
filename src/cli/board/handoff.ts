import { BoardError, type Card, type CardChange, cardJson } from '../../../board-adapter/index.ts';
import { verifyOwnership, verifyWipLimits } from '../../../board-adapter/rules.ts';
import { label } from './card-lines.ts';
import { answer, type Subcommand } from './subcommand.ts';
import { cardId, noteText, verifyNotEmpty } from './values.ts';

const REVIEW = 'review';

interface HandoffOptions {
  claim?: string;
  note?: string;
  timestamp?: boolean;
  block?: string;
  release?: boolean;
}

export const handoff: Subcommand<HandoffOptions> = {
  declare: (command) =>
    command
      .description('move a card to review, with a note')
      .argument('<id>')
      .option('--claim <name>', 'who hands it off (required)')
      .option('--note <text>', 'add a note to the body')
      .option('-t, --timestamp', 'put the time above the note')
      .option('--block <reason>', 'mark as blocked')
      .option('--release', 'release the claim afterwards'),

  run(context, { claim, note, timestamp, block, release }, [id]) {
    const { board } = context;
    if (!claim) throw new BoardError('INVALID_INPUT', 'A hand-off needs a name. Add --claim NAME.');
    verifyNotEmpty('block', block);
    if (!board.statuses().includes(REVIEW)) {
      throw new BoardError('INVALID_INPUT', `The board has no status ${REVIEW}. Add one to its config.yml.`);
    }
    const decide = (card: Card): CardChange => {
      const change = { status: REVIEW, claim: release ? null : claim, block, note: noteText(note, timestamp) };
      context.guardChange(card, change);
      verifyOwnership(board, card, claim);
      if (card.status !== REVIEW) verifyWipLimits(board, card, REVIEW);
      return change;
    };
    const card = board.update(cardId(id), decide, 'handoff');
    answer(context, cardJson(card), `Handed off ${label(card)} to ${REVIEW}.`);
  },
};
