import type { Card } from '../../board-adapter/index.ts';
import type { Loop } from '../loop/loop.ts';
import type { ReportedCard } from '../state/verdict.ts';
import { maskSecrets } from '../system/secrets.ts';
import { phrase } from '../system/templates.ts';
import { listSome, oneLine } from '../system/text.ts';
import { isOpen } from './kinds.ts';
import { labelOf, plainKey, tagsFor } from './label.ts';
import { findCircle, linkCards } from './links.ts';
import { withVerify } from './settings.ts';

const titleOf = ({ title }: ReportedCard): string => maskSecrets(oneLine(title));

const gist = (title: string): string =>
  maskSecrets(oneLine(title))
    .toLowerCase()
    .replace(/[\s.,:;!'"`]+/g, ' ')
    .trim();

const hasKey = (card: Card, key: string): boolean => labelOf(card).key?.toLowerCase() === plainKey(key).toLowerCase();

/** The card that the board has for one of a report's already. Two of one title are two cards where each has a key. */
export function existingCard({ title, key }: ReportedCard, reported: ReportedCard[], cards: Card[]): Card | undefined {
  const wanted = gist(title);
  const alike = cards.filter((card) => gist(card.title) === wanted);
  const isAnothers = (card: Card): boolean => reported.some((other) => other.key && hasKey(card, other.key));
  return alike.find((card) => key && hasKey(card, key)) ?? alike.find((card) => !key || !isAnothers(card));
}

/** What a name in `after` stands for: a key or title of this report, a card's id, or the key of an earlier card. */
export function cardNamed(name: string, reported: ReportedCard[], cards: Card[]): ReportedCard | Card | undefined {
  return (
    reported.find(({ key }) => key?.toLowerCase() === name.toLowerCase()) ??
    cards.find(({ id }) => `${id}` === name.replace(/^(#|card )/i, '')) ??
    cards.findLast((card) => hasKey(card, name)) ??
    reported.find(({ title }) => gist(title) === gist(name))
  );
}

/** What is wrong with the cards' keys and order, in words. */
export function orderProblems(reported: ReportedCard[], cards: Card[]): string[] {
  const keys = reported.flatMap(({ key }) => key?.toLowerCase() ?? []);
  const twice = keys.filter((key, index) => keys.indexOf(key) !== index);
  const unknown = reported.flatMap(({ after = [] }) => after.filter((name) => !cardNamed(name, reported, cards)));
  const circle = findCircle(reported, ({ after = [] }) =>
    after.flatMap((name) => cardNamed(name, reported, cards) ?? []),
  );
  return [
    twice.length > 0 && phrase('cards.twice', { keys: listSome([...new Set(twice)]) }),
    unknown.length > 0 && phrase('cards.unknown', { names: listSome([...new Set(unknown)]) }),
    circle && phrase('cards.circle', { circle: circle.map(({ key, title }) => key ?? title).join(' → ') }),
  ].flatMap((problem) => problem || []);
}

/** The cards, each after those that it waits for, and otherwise as they were given. */
export function inOrderOfWork(reported: ReportedCard[]): ReportedCard[] {
  const [ordered, seen] = [new Set<ReportedCard>(), new Set<ReportedCard>()];
  const visit = (card: ReportedCard | undefined): void => {
    if (!card || seen.has(card)) return;
    seen.add(card);
    for (const name of card.after ?? []) visit(cardNamed(name, reported, []));
    ordered.add(card);
  };
  reported.forEach(visit);
  return [...ordered];
}

/** Puts an agent's cards in todo. Each is made once, however often this runs. With `whole`, they are that card's parts. */
export function addCards(
  { board }: Loop,
  reported: ReportedCard[],
  how: { kind: 'planned' | 'idea'; whole?: number | undefined },
): Map<ReportedCard, Card> {
  return board.locked(() => {
    const before = board.list().cards;
    const made = new Map<ReportedCard, Card>();
    const all = [...before];
    for (const each of inOrderOfWork(reported)) {
      const { body = '', verify, key } = each;
      const text = verify ? withVerify(maskSecrets(body), verify) : maskSecrets(body);
      // Permissions are the person's to give, which they do by accepting a proposal.
      const tags = tagsFor({ kind: how.kind, key, mayEditTests: how.kind === 'planned' && each.mayEditTests });
      const card =
        existingCard(each, reported, all) ?? board.create({ title: titleOf(each), body: text, status: 'todo', tags });
      if (!all.includes(card)) all.push(card);
      made.set(each, card);
    }
    const idOf = (name: string): number[] => {
      const target = cardNamed(name, reported, before);
      const card = target && ('id' in target ? target : made.get(target));
      return card ? [card.id] : [];
    };
    const { whole } = how;
    const open = [...made].filter(([, card]) => isOpen(card) && card.id !== whole);
    linkCards(board, [
      ...open.map(([{ after = [] }, { id }]) => ({ card: id, after: after.flatMap(idOf), parent: whole })),
      ...(whole === undefined ? [] : [{ card: whole, after: open.map(([, { id }]) => id) }]),
    ]);
    return made;
  });
}
