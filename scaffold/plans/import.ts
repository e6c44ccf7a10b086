import type { Board, Card } from '../../board-adapter/index.ts';
import { isOpen } from '../../src/cards/kinds.ts';
import { tagsFor, tagsNotFromPlan } from '../../src/cards/label.ts';
import { linkCards } from '../../src/cards/links.ts';
import { ownText } from '../../src/cards/text.ts';
import type { Loop } from '../../src/loop/loop.ts';
import type { ImportedTask, Stamped } from '../../src/state/entries.ts';
import type { LoopState } from '../../src/state/state.ts';
import { stepsInFlight } from '../../src/state/state.ts';
import { shortHash } from '../../src/system/hash.ts';
import { linksOf } from './links.ts';
import { hashOf, matchCards, wordsOf } from './match.ts';
import type { Task, TaskList } from './task.ts';

export interface Imported {
  /** The cards of all its open tasks. */
  cards: number[];
  added: Card[];
  updated: number[];
  /** Their tasks were finished or put off in the plan before the loop got to them. */
  archived: number[];
  /** Their task has left the plan while they are open, or has changed since they were edited or begun. */
  differing: number[];
}

type Fields = Pick<Card, 'title' | 'body' | 'tags'> & { priority: string | undefined };

function fieldsOf(task: Task, isGroup: boolean, board: Board): Fields {
  const wanted = (task.priority ?? task.parent?.priority)?.toLowerCase();
  return {
    ...wordsOf(task),
    priority: board.priorities().find((name) => name === wanted),
    tags: tagsFor({ kind: 'planned', key: task.id, isGroup }),
  };
}

/** An agent may tick a task that it has not done, so a plan that one has edited changes no card. */
function mayBeAgents(plan: string, history: Stamped[], state: LoopState): boolean {
  const edited = history.flatMap((entry) =>
    entry.type === 'verdict' && entry.verdict.outcome === 'kept' ? entry.verdict.files : [],
  );
  return stepsInFlight(state).length > 0 || edited.some((file) => `${file}/`.startsWith(`${plan}/`));
}

/** Nobody has edited it or begun it since it was written from the plan. */
function isUntouched(card: Card, { text }: ImportedTask, state: LoopState): boolean {
  const isBegun = card.status === 'in-progress' || state.cards[card.id]?.commits.length;
  return !isBegun && text === hashOf({ title: card.title, body: ownText(card) });
}

/** The tasks without a line that only repeats an earlier one. */
function withoutRepeats(tasks: Task[], parents: Set<Task | undefined>): Task[] {
  const seen = new Set<string>();
  const isPlainLine = (task: Task): boolean => task.state === 'open' && !task.id && !task.parent && !parents.has(task);
  return tasks.filter((task) => !isPlainLine(task) || seen.size < seen.add(hashOf(task)).size);
}

/** Brings the board up to date with a plan: a card for each open task that has none. `plan` names the file. */
export function importPlan({ board, ledger }: Loop, plan: string, list: TaskList): Imported {
  const [history, state] = [ledger.history(), ledger.read()];
  const records = history.flatMap((entry) => (entry.type === 'imported' && entry.plan === plan ? entry.tasks : []));
  const known = new Map(records.map((task) => [task.card, task]));
  const mayRewrite = !mayBeAgents(plan, history, state);
  const parents = new Set(list.tasks.flatMap((task) => (task.state === 'open' ? task.parent : [])));
  const tasks = withoutRepeats(list.tasks, parents);
  const result: Imported = { cards: [], added: [], updated: [], archived: [], differing: [] };

  const bringUpToDate = (task: Task, card: Card | undefined): Card | undefined => {
    const fields = fieldsOf(task, list.hasGroups === true && !task.body && parents.has(task), board);
    const isWork = task.state === 'open';
    if (!card && isWork) result.added.push(board.create({ ...fields, status: 'todo' }));
    if (!card) return isWork ? result.added.at(-1) : undefined;
    const record = known.get(card.id);
    if (!record || (isWork ? record.text === hashOf(fields) : !isOpen(card))) return card;
    const mayChange = mayRewrite && isOpen(card) && isUntouched(card, record, state);
    result[mayChange ? (isWork ? 'updated' : 'archived') : 'differing'].push(card.id);
    const tags = [...tagsNotFromPlan(card), ...fields.tags];
    return mayChange ? board.update(card.id, () => (isWork ? { ...fields, tags } : { status: 'archived' })) : card;
  };

  const read = board.locked((): ImportedTask[] => {
    const before = board.list().cards;
    const matched = matchCards(tasks, before, known);
    const cards = new Map<Task, Card>();
    for (const task of tasks) {
      const card = bringUpToDate(task, matched.get(task));
      if (card) cards.set(task, card);
      if (card && task.state === 'open' && isOpen(card)) result.cards.push(card.id);
    }
    const kept = new Set(matched.values());
    result.differing.push(
      ...before.flatMap((card) => (known.has(card.id) && isOpen(card) && !kept.has(card) ? card.id : [])),
    );
    const links = linksOf(list, cards, new Set(result.added), known);
    linkCards(board, links);
    const named = new Map(links.filter((link) => 'drop' in link).map(({ card, after }) => [card, after]));
    return [...cards].map(([task, { id }]) => {
      const words = wordsOf(task);
      const text = result.differing.includes(id) ? (known.get(id)?.text ?? '') : hashOf(words);
      return {
        card: id,
        id: task.id,
        title: words.title,
        body: shortHash(task.body),
        text,
        after: named.get(id) ?? [],
        phase: task.phase,
      };
    });
  });
  const changed = read.filter((task) => JSON.stringify(task) !== JSON.stringify(known.get(task.card)));
  if (changed.length > 0) ledger.append({ type: 'imported', plan, tasks: changed });
  const now = new Map(board.list().cards.map((card) => [card.id, card]));
  return { ...result, added: result.added.flatMap(({ id }) => now.get(id) ?? []) };
}
