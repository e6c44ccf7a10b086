import type { JSX } from 'preact';
import type { CardSummary } from '../../../app/views/cards.ts';
import { Inline } from '../parts/prose.tsx';
import { count } from '../words.ts';

export const CARD_TYPE = 'application/x-goal-loop-card';

export function shownTags({ tags }: CardSummary): string[] {
  return tags.filter((tag) => !tag.startsWith('fp:')).map((tag) => tag.replace(/^(source|key):/, ''));
}

export function Badges({ card, cycle }: { card: CardSummary; cycle?: number | undefined }): JSX.Element {
  const { id, priority, blocked, doubts, claimed_by, status, waits, objection_count } = card;
  const isOpen = status !== 'review' && status !== 'done';
  const shown = shownTags(card).slice(0, 3);
  return (
    <span class="badges">
      <small>#{id}</small>
      {cycle !== undefined && <span class="badge busy">cycle {cycle}</span>}
      {cycle === undefined && claimed_by && <span class="badge quiet">@{claimed_by}</span>}
      {blocked !== null && <span class="badge bad">blocked</span>}
      {doubts.length > 0 && <span class="badge warn">{count(doubts.length, 'doubt')}</span>}
      {waits === 'question' && <span class="badge warn">question</span>}
      {objection_count > 0 && <span class="badge warn">{count(objection_count, 'objection')}</span>}
      {shown.map((tag) => (
        <span key={tag} class={`badge ${tag === 'unproven' ? 'warn' : 'quiet'}`}>
          {tag}
        </span>
      ))}
      {isOpen && (priority === 'high' || priority === 'critical') && <small class="priority">{priority}</small>}
    </span>
  );
}

interface Props {
  card: CardSummary;
  /** The cycle that is working on it. */
  cycle: number | undefined;
  onOpen(): void;
  onMove(columns: number): void;
}

export function CardTile({ card, cycle, onOpen, onMove }: Props): JSX.Element {
  function moveByKey(event: KeyboardEvent): void {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!by || !event.shiftKey) return;
    event.preventDefault();
    onMove(by);
  }
  return (
    <button
      type="button"
      class={`card ${cycle === undefined ? '' : 'working'}`}
      data-card={card.id}
      aria-keyshortcuts="Shift+ArrowLeft Shift+ArrowRight"
      draggable
      onDragStart={({ dataTransfer }) => dataTransfer?.setData(CARD_TYPE, String(card.id))}
      onKeyDown={moveByKey}
      onClick={onOpen}
    >
      <span class="card-title">
        <Inline text={card.title} />
      </span>
      <Badges card={card} cycle={cycle} />
    </button>
  );
}
