import type { Card } from '../../../board-adapter/index.ts';
import { isPersons } from '../../cards/kinds.ts';
import { readGoalText } from '../../config/documents.ts';
import type { Loop } from '../../loop/loop.ts';
import { cardsOf } from '../../loop/loop.ts';

/* A forge acts on some words in a commit's message once that is pushed: it closes an issue, tells a person, or runs no check. */

const CLOSING =
  /\b((?:clos|resolv)(?:e[sd]?|ing)|fix(?:e[sd]|ing)?)(:?\s*)((?:[\w.-]+\/[\w.-]+)?#\d+|GH-\d+|https?:\/\/\S+\/(?:issues|pull)\/\d+)/gi;
const MENTION = /(?<![\w`/])@\w[\w/-]*/g;
const SKIP_CHECKS = /\[((?:skip|no) (?:ci|actions)|(?:ci|actions) skip)\]/gi;

/** What the person wrote themselves: the goal, and the titles of their own cards among these. */
export function personsWords(loop: Loop, ids: number[]): string {
  const { goalCards, phases } = loop.ledger.read();
  const isProposed = ({ id }: Card): boolean => goalCards.includes(id) && !(id in phases);
  const own = cardsOf(loop, { cards: ids }).filter((card) => isPersons(card) && !isProposed(card));
  return [readGoalText(loop.anchor), ...own.map(({ title }) => title)].join('\n');
}

const closedBy = (text: string): string[] => Array.from(text.matchAll(CLOSING), ([, , , issue = '']) => issue);

/** The same words, as mere text. What the person wrote keeps its effect. */
export function withoutForgeCommands(message: string, persons: string): string {
  const closed = closedBy(persons);
  const mentioned = new Set(persons.match(MENTION));
  return message
    .replace(CLOSING, (whole, verb, gap, issue) => (closed.includes(issue) ? whole : `${verb}${gap}\`${issue}\``))
    .replace(MENTION, (name) => (mentioned.has(name) ? name : `\`${name}\``))
    .replace(SKIP_CHECKS, '($1)');
}
