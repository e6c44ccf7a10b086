import type { Card } from './card.ts';
import { ARCHIVED, type BoardConfig, isTerminal } from './config.ts';
import { BoardError } from './error.ts';
import { compareText } from './pick-order.ts';

interface StatusSummary {
  status: string;
  count: number;
  wip_limit?: number;
  blocked: number;
  overdue: number;
}

export interface Group {
  key: string;
  statuses: StatusSummary[];
  total: number;
}

function classOf(card: Card): string {
  return card.class ?? 'standard';
}

function summariseStatus(cards: Card[], status: string, config: BoardConfig): StatusSummary {
  const column = cards.filter((card) => card.status === status);
  const open = isTerminal(config, status) ? [] : column;
  return {
    status,
    count: column.length,
    wip_limit: new Map(config.wipLimits).get(status) || undefined,
    blocked: column.filter((card) => card.blocked).length,
    overdue: open.filter((card) => card.due && Date.parse(card.due) < Date.now()).length,
  };
}

/** What `kanban-md board --json` prints. */
export function boardSummary(allCards: Card[], config: BoardConfig): object {
  const cards = allCards.filter((card) => card.status !== ARCHIVED);
  const count = (matches: (card: Card) => boolean): number => cards.filter(matches).length;
  const classes = config.classes.map(({ name }) => ({ class: name, count: count((card) => classOf(card) === name) }));
  return {
    board_name: config.name,
    total_tasks: cards.length,
    statuses: config.statuses
      .filter((status) => status !== ARCHIVED)
      .map((status) => summariseStatus(cards, status, config)),
    priorities: config.priorities.map((priority) => ({ priority, count: count((card) => card.priority === priority) })),
    classes: classes.length > 0 ? classes : undefined,
  };
}

/** What `--group-by` prints. A card with several tags is in several groups. */
export function groupCards(cards: Card[], field: string, config: BoardConfig): Group[] {
  const groupings = new Map<string, { keysOf(card: Card): string[]; order?: string[] }>([
    ['assignee', { keysOf: (card) => [card.assignee ?? '(unassigned)'] }],
    ['tag', { keysOf: (card) => (card.tags.length > 0 ? card.tags : ['(untagged)']) }],
    ['class', { keysOf: (card) => [classOf(card)], order: config.classes.map(({ name }) => name) }],
    ['priority', { keysOf: (card) => [card.priority], order: config.priorities }],
    ['status', { keysOf: (card) => [card.status], order: config.statuses }],
  ]);
  const grouping = groupings.get(field);
  if (!grouping) {
    const message = `Cards cannot be grouped by "${field}". Use one of ${[...groupings.keys()].join(', ')}.`;
    throw new BoardError('INVALID_GROUP_BY', message);
  }
  const { keysOf, order = [] } = grouping;
  const groups = new Map<string, Card[]>();
  for (const card of cards) {
    for (const key of keysOf(card)) if (!groups.get(key)?.push(card)) groups.set(key, [card]);
  }
  return [...groups]
    .sort(([a], [b]) => order.indexOf(a) - order.indexOf(b) || compareText(a, b))
    .map(([key, members]) => ({
      key,
      statuses: config.statuses.map((status) => summariseStatus(members, status, config)),
      total: members.length,
    }));
}
