import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { CardSummary } from '../../../app/views/cards.ts';
import { call, pathOf } from '../api.ts';
import type { LoopData } from '../live.ts';
import { report } from '../parts/action.tsx';
import { Icon } from '../parts/icon.tsx';
import { reviewQueue } from '../review/queue.tsx';
import { linkTo } from '../route.ts';
import { count, heading } from '../words.ts';
import { CardDialog, DoubtsDialog, dropsDoubts, NewCardDialog, showQuestion, skipsQuestion } from './card-dialogs.tsx';
import { CARD_TYPE, CardTile, shownTags } from './card-tile.tsx';

const CARDS_AT_ONCE = 40;
const CARDS_IN_BRIEF = 3;

/** It looks only at what a card shows. */
function matches(card: CardSummary, filter: string): boolean {
  const { id, title, priority, blocked, doubts } = card;
  const text = [title, ...shownTags(card), priority, blocked !== null && 'blocked', doubts.length > 0 && 'doubt']
    .filter(Boolean)
    .join(' ')
    .toLowerCase();
  return filter
    .split(/\s+/)
    .every((word) => (/^#\d+$/.test(word) ? word === `#${id}` : word === `${id}` || text.includes(word)));
}

/** Work to come is in the order in which the loop takes it, and finished work has the latest on top. */
function inColumn(cards: CardSummary[], status: string): CardSummary[] {
  const own = cards.filter((card) => card.status === status);
  if (status === 'review') return reviewQueue(own);
  const isClosed = status === 'done' || status === 'archived';
  return isClosed ? own.sort((a, b) => Date.parse(b.updated) - Date.parse(a.updated)) : own;
}

interface ColumnProps {
  status: string;
  cards: CardSummary[];
  /** Where all cards can be seen, for a column that shows only its first few. */
  rest: string | undefined;
  tile(card: CardSummary): JSX.Element;
  onDrop(id: number): void;
}

function Column({ status, cards, rest, tile, onDrop }: ColumnProps): JSX.Element {
  const [shown, setShown] = useState(rest ? CARDS_IN_BRIEF : CARDS_AT_ONCE);
  const [over, setOver] = useState(false);
  function hover(event: DragEvent): void {
    if (!event.dataTransfer?.types.includes(CARD_TYPE)) return;
    event.preventDefault();
    setOver(event.type === 'dragover');
    if (event.type === 'drop') onDrop(Number(event.dataTransfer.getData(CARD_TYPE)));
  }
  const more = cards.length > shown && count(cards.length - shown, 'more', 'more');
  return (
    <section
      class={`column ${over ? 'over' : ''}`}
      aria-label={heading(status)}
      data-status={status}
      onDragOver={hover}
      onDragLeave={hover}
      onDrop={hover}
    >
      <h3>
        <span class="ring" data-status={status} /> {heading(status)} <small>{cards.length.toLocaleString('en')}</small>
      </h3>
      {cards.slice(0, shown).map(tile)}
      {more && rest && (
        <a class="more" href={rest}>
          {more}
        </a>
      )}
      {more && !rest && (
        <button type="button" class="more" onClick={() => setShown(shown + 5 * CARDS_AT_ONCE)}>
          {more}
        </button>
      )}
    </section>
  );
}

export function Board({ loop, cards, brief }: Omit<LoopData, 'events'> & { brief?: boolean }): JSX.Element {
  const { project, working } = loop;
  const [filter, setFilter] = useState('');
  const [archived, setArchived] = useState(false);
  const [open, setOpen] = useState<number | 'new' | undefined>(undefined);
  const [asked, setAsked] = useState<{ card: CardSummary; status: string } | undefined>(undefined);
  const followed = useRef<{ id: number; status: string } | undefined>(undefined);
  const known = new Set([...loop.statuses, ...cards.map(({ status }) => status)]);
  const statuses = [...known].filter((status) => archived || status !== 'archived');
  const found = filter ? cards.filter((card) => matches(card, filter.toLowerCase())) : cards;
  const opened = cards.find(({ id }) => id === open);

  // A card that was moved by keyboard is a new element in another column, and the focus goes with it.
  useLayoutEffect(() => {
    const { id, status } = followed.current ?? {};
    if (!cards.some((card) => card.id === id && card.status === status)) return;
    document.querySelector<HTMLElement>(`[data-card="${id}"]`)?.focus();
    followed.current = undefined;
  }, [cards]);

  // Where the columns do not all fit, as on a phone, the board opens on the first that has work in it.
  const columns = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const board = columns.current;
    const first = board?.querySelector('.column:not([data-status=backlog]):has(.card)');
    if (board && first) board.scrollLeft += first.getBoundingClientRect().left - board.getBoundingClientRect().left;
  }, [cards.length > 0]);

  function move(id: number, status: string | undefined): void {
    const card = cards.find((each) => each.id === id);
    if (!card || !status || card.status === status) return;
    followed.current = { id, status };
    if (skipsQuestion(card, status)) showQuestion(project, card);
    else if (dropsDoubts(card, status)) setAsked({ card, status });
    else void report(() => call('PATCH', pathOf(project, 'cards', id), { status }));
  }
  const tile = (card: CardSummary): JSX.Element => (
    <CardTile
      key={card.id}
      card={card}
      cycle={working.find((worker) => worker.card === card.id)?.cycle}
      onOpen={() => setOpen(card.id)}
      onMove={(by) => move(card.id, statuses[statuses.indexOf(card.status) + by])}
    />
  );
  return (
    <div class="stack">
      {!brief && (
        <div class="toolbar">
          <input
            type="search"
            aria-label="Filter the cards"
            placeholder="Filter by title, tag or number"
            onInput={({ currentTarget }) => setFilter(currentTarget.value)}
          />
          <label class="tick grow">
            <input type="checkbox" onChange={({ currentTarget }) => setArchived(currentTarget.checked)} /> Archived
          </label>
          <button type="button" class="button" onClick={() => setOpen('new')}>
            <Icon name="plus" /> Add a card
          </button>
        </div>
      )}
      <div ref={columns} class={`board ${brief ? 'brief' : ''}`}>
        {statuses.map((status) => (
          <Column
            key={status}
            status={status}
            cards={inColumn(found, status)}
            rest={brief ? linkTo(project, 'board') : undefined}
            tile={tile}
            onDrop={(id) => move(id, status)}
          />
        ))}
      </div>
      {!brief && found.length === 0 && (
        <p class="muted centred">
          {filter
            ? 'No card matches.'
            : 'No cards yet. The loop makes them from failing tests and red criteria, or add your own.'}
        </p>
      )}
      {asked && <DoubtsDialog loop={loop} {...asked} onClose={() => setAsked(undefined)} />}
      {open === 'new' && <NewCardDialog loop={loop} onClose={() => setOpen(undefined)} />}
      {opened && (
        <CardDialog
          loop={loop}
          card={opened}
          onAsk={(status) => setAsked({ card: opened, status })}
          onClose={() => setOpen(undefined)}
        />
      )}
    </div>
  );
}
