import { verifyAllowed } from '../../../board-adapter/change.ts';
import { ARCHIVED, BoardError, type Card, type CardChange, cardJson } from '../../../board-adapter/index.ts';
import { verifyClaimGiven, verifyOwnership, verifyWipLimits } from '../../../board-adapter/rules.ts';
import { warn } from '../output.ts';
import { type Changed, changeEach } from './batch.ts';
import { label } from './card-lines.ts';
import type { Context, Subcommand } from './subcommand.ts';

interface MoveOptions {
  next?: boolean;
  prev?: boolean;
  claim?: string;
}

function neighbour({ id, status }: Card, statuses: string[], forward: boolean | undefined): string {
  const at = statuses.indexOf(status);
  const target = at < 0 ? undefined : statuses[at + (forward ? 1 : -1)];
  if (target) return target;
  const message = `Card #${id} is in ${status}, and no status comes ${forward ? 'after' : 'before'} that. Name a status.`;
  throw new BoardError('BOUNDARY_ERROR', message, { id, status, direction: forward ? 'last' : 'first' });
}

function moveCard({ board }: Context, id: number, decide: (card: Card) => CardChange | undefined): Changed {
  let from = '';
  const decideAndNote = (current: Card): CardChange | undefined => {
    from = current.status;
    return decide(current);
  };
  const card = board.update(id, decideAndNote, 'move');
  const changed = card.status !== from;
  const text = changed
    ? `Moved ${label(card)} from ${from} to ${card.status}.`
    : `${label(card)} is already in ${from}.`;
  return { json: { ...cardJson(card), changed }, text };
}

export const move: Subcommand<MoveOptions> = {
  declare: (command) =>
    command
      .description('move cards to another status')
      .argument('<ids>', 'one id, or several as 1,2,3')
      .argument('[status]')
      .option('--next', 'to the next status')
      .option('--prev', 'to the previous status')
      .option('--claim <name>', 'claim the card, or act as its claimant'),

  run(context, { next, prev, claim }, [ids, named]) {
    const { board } = context;
    if (!named && !next && !prev) throw new BoardError('INVALID_INPUT', 'Name a status, or give --next or --prev.');
    const decide = (card: Card): CardChange | undefined => {
      const status = named || neighbour(card, board.statuses(), next);
      verifyAllowed('status', status, board.statuses());
      const change = { status, claim: claim || undefined };
      if (status !== card.status) context.guardChange(card, change);
      verifyOwnership(board, card, claim);
      if (status === card.status) return undefined;
      verifyClaimGiven(board, status, claim);
      verifyWipLimits(board, card, status);
      if (card.blocked) warn(`#${card.id} is still blocked: ${card.block_reason ?? 'no reason was given'}`);
      return change;
    };
    changeEach(context, ids, (id) => moveCard(context, id, decide));
  },
};

export const archive: Subcommand<Pick<MoveOptions, 'claim'>> = {
  declare: (command) =>
    command
      .description('move cards to archived; their files stay')
      .argument('<ids>', 'one id, or several as 1,2,3')
      .option('--claim <name>', 'act as the claimant'),

  run(context, { claim }, [ids]) {
    const decide = (card: Card): CardChange | undefined => {
      const change = card.status === ARCHIVED ? undefined : { status: ARCHIVED };
      if (change) context.guardChange(card, change);
      verifyOwnership(context.board, card, claim);
      return change;
    };
    changeEach(context, ids, (id) => moveCard(context, id, decide));
  },
};
