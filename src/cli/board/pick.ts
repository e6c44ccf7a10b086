import { verifyAllowed } from '../../../board-adapter/change.ts';
import { BoardError, type Card, type CardChange, cardJson, isTerminal } from '../../../board-adapter/index.ts';
import { dependenciesMet, verifyWipLimits } from '../../../board-adapter/rules.ts';
import { cardDetail, label } from './card-lines.ts';
import { answer, type Context, listAndWarn, type Subcommand } from './subcommand.ts';
import { commaList, verifyNotEmpty } from './values.ts';

interface PickOptions {
  claim: string;
  status?: string;
  move?: string;
  tags?: string[];
  body: boolean;
}

function claimFirst({ board, guardChange }: Context, { claim, status, move, tags = [] }: PickOptions): Card {
  const config = board.config();
  const listing = listAndWarn(board);
  const isReady = dependenciesMet(listing, config);
  const isCandidate = (card: Card): boolean =>
    (status ? card.status === status : !isTerminal(config, card.status)) &&
    (tags.length === 0 || tags.some((tag) => card.tags.includes(tag))) &&
    !card.blocked &&
    !board.hasLiveClaim(card) &&
    isReady(card);
  let claimed = false;
  const decide = (card: Card): CardChange | undefined => {
    // kanban-md picks without the lock, so it may have taken the card since the listing.
    if (!isCandidate(card)) return undefined;
    const change = { claim, status: move || undefined };
    guardChange(card, change);
    if (move && move !== card.status) verifyWipLimits(board, card, move);
    claimed = true;
    return change;
  };
  for (const { id } of board.inPickOrder(listing.cards.filter(isCandidate))) {
    const card = board.update(id, decide, 'pick');
    if (claimed) return card;
  }
  throw new BoardError('NOTHING_TO_PICK', 'No card is unclaimed, unblocked and free of open dependencies.');
}

export const pick: Subcommand<PickOptions> = {
  declare: (command) =>
    command
      .description('claim the most urgent card that is free')
      .requiredOption('--claim <name>', 'who claims it')
      .option('--status <status>', 'from this status only (default: any open one)')
      .option('--move <status>', 'and move it here')
      .option('--tags <tags>', 'with any of these tags', commaList)
      .option('--no-body', 'print one line, not the whole card'),

  run(context, options) {
    const { board } = context;
    verifyNotEmpty('claim', options.claim);
    for (const status of [options.status, options.move]) if (status) verifyAllowed('status', status, board.statuses());
    const card = board.locked(() => claimFirst(context, options));
    const headline = `Picked ${label(card)} for ${options.claim}.`;
    answer(context, cardJson(card), options.body ? `${headline}\n\n${cardDetail(card)}` : headline);
  },
};
