import { Option } from 'commander';
import { ARCHIVED, type Board, type BoardConfig, type Card, cardJson } from '../../../board-adapter/index.ts';
import { compareText } from '../../../board-adapter/pick-order.ts';
import { dependenciesMet } from '../../../board-adapter/rules.ts';
import { groupCards } from '../../../board-adapter/summary.ts';
import { wholeNumber } from '../options.ts';
import { print, printJson } from '../output.ts';
import { cardTable, compactLine, groupLines } from './card-lines.ts';
import { answer, listAndWarn, type Subcommand } from './subcommand.ts';
import { commaList } from './values.ts';

const ORDERS = {
  id: (a, b) => a.id - b.id,
  title: (a, b) => compareText(a.title.toLowerCase(), b.title.toLowerCase()),
  status: (a, b, { statuses }) => statuses.indexOf(a.status) - statuses.indexOf(b.status),
  priority: (a, b, { priorities }) => priorities.indexOf(a.priority) - priorities.indexOf(b.priority),
  created: (a, b) => Date.parse(a.created) - Date.parse(b.created),
  updated: (a, b) => Date.parse(a.updated) - Date.parse(b.updated),
  due: (a, b) => compareText(a.due ?? 'never', b.due ?? 'never'),
} satisfies Record<string, (a: Card, b: Card, config: BoardConfig) => number>;

interface ListOptions {
  status?: string[];
  priority?: string[];
  assignee?: string;
  tag?: string;
  class?: string;
  parent?: number;
  claimedBy?: string;
  search?: string;
  blocked?: boolean;
  notBlocked?: boolean;
  unblocked?: boolean;
  unclaimed?: boolean;
  archived?: boolean;
  sort: keyof typeof ORDERS;
  reverse?: boolean;
  limit?: number;
  groupBy?: string;
}

function matches(card: Card, options: ListOptions, board: Board): boolean {
  const statuses = options.archived ? [ARCHIVED] : options.status;
  const sought = options.search?.toLowerCase();
  return (
    (statuses ? statuses.length === 0 || statuses.includes(card.status) : card.status !== ARCHIVED) &&
    (!options.priority?.length || options.priority.includes(card.priority)) &&
    (!options.assignee || card.assignee === options.assignee) &&
    (!options.tag || card.tags.includes(options.tag)) &&
    (!options.class || card.class === options.class) &&
    (!options.parent || card.parent === options.parent) &&
    (!options.claimedBy || card.claimed_by === options.claimedBy) &&
    (options.blocked ? card.blocked : !(options.notBlocked && card.blocked)) &&
    !(options.unclaimed && board.hasLiveClaim(card)) &&
    (!sought || [card.title, card.body, ...card.tags].some((text) => text.toLowerCase().includes(sought)))
  );
}

export const list: Subcommand<ListOptions> = {
  declare: (command) =>
    command
      .alias('ls')
      .description('list cards')
      .option('--status <statuses>', 'in any of these', commaList)
      .option('--priority <priorities>', 'with any of these', commaList)
      .option('--assignee <name>', 'assigned to this name')
      .option('--tag <tag>', 'with this tag')
      .option('--class <class>', 'of this class of service')
      .option('--parent <id>', 'with this parent', wholeNumber)
      .option('--claimed-by <name>', 'claimed by this name')
      .option('-s, --search <text>', 'with this in the title, the body or a tag')
      .option('--blocked', 'marked as blocked')
      .option('--not-blocked', 'not marked as blocked')
      .option('--unblocked', 'whose dependencies are met')
      .option('--unclaimed', 'with no live claim')
      .option('--archived', 'archived cards only')
      .addOption(new Option('--sort <field>', 'the order').choices(Object.keys(ORDERS)).default('id'))
      .option('-r, --reverse', 'in reverse order')
      .option('-n, --limit <count>', 'at most this many; 0 is all', (text) => (text === '0' ? 0 : wholeNumber(text)))
      .option('--group-by <field>', 'count by assignee, tag, class, priority or status'),

  run(context, options) {
    const { board, format } = context;
    const listing = listAndWarn(board);
    const config = board.config();
    let cards = listing.cards.filter((card) => matches(card, options, board));
    if (options.unblocked) cards = cards.filter(dependenciesMet(listing, config));
    cards.sort((a, b) => ORDERS[options.sort](a, b, config));
    if (options.reverse) cards.reverse();
    if (options.limit) cards = cards.slice(0, options.limit);
    if (options.groupBy) {
      const groups = groupCards(cards, options.groupBy, config);
      answer(context, { groups }, groupLines(groups));
    } else if (format === 'json') printJson(cards.map(cardJson));
    else if (format === 'table') print(cards.length > 0 ? cardTable(cards) : 'No cards.');
    else if (cards.length > 0) print(cards.map(compactLine).join('\n'));
  },
};
