import { cardJson } from '../../../board-adapter/index.ts';
import { cardDetail, compactLine } from './card-lines.ts';
import { answer, type Subcommand } from './subcommand.ts';
import { cardId } from './values.ts';

export const show: Subcommand<object> = {
  declare: (command) => command.description('show one card in full').argument('<id>'),

  run(context, _options, [id]) {
    const card = context.board.get(cardId(id));
    const text = context.format === 'compact' ? `${compactLine(card)}\n${card.body}`.trimEnd() : cardDetail(card);
    answer(context, cardJson(card), text);
  },
};
