import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { CardSummary } from '../../../app/views/cards.ts';
import type { LoopData } from '../live.ts';
import { Icon, type IconName } from '../parts/icon.tsx';
import { Panel } from '../parts/panel.tsx';
import { Inline, PlanKey } from '../parts/prose.tsx';
import { linkTo } from '../route.ts';
import { count, type Tone } from '../words.ts';

const ROWS_AT_FIRST = 12;

const isFinished = ({ status }: CardSummary): boolean => status === 'review' || status === 'done';

function progressOf(card: CardSummary, waitsFor: number[]): [words: string, Tone, IconName] {
  if (card.objection_count > 0) return ['objection', 'warn', 'alert'];
  if (isFinished(card)) return card.proven ? ['proven', 'good', 'check'] : ['finished, unproven', 'warn', 'check'];
  if (card.blocked !== null) return ['blocked', 'bad', 'blocked'];
  if (card.status === 'in-progress') return ['in progress', 'busy', 'play'];
  return waitsFor.length > 0
    ? [`waits for ${waitsFor.map((id) => `#${id}`).join(', ')}`, 'quiet', 'clock']
    : ['ready', 'quiet', 'dash'];
}

/** The cards that someone asked for, each part under its whole. */
export function Plan({ loop: { project }, cards }: Omit<LoopData, 'events'>): JSX.Element | null {
  const [all, setAll] = useState(false);
  const planned = cards
    .filter((card) => card.planned)
    .sort((a, b) => (a.parent ?? a.id) - (b.parent ?? b.id) || a.id - b.id);
  if (planned.length < 2) return null;
  const open = new Set(cards.filter((card) => !isFinished(card) && card.status !== 'archived').map(({ id }) => id));
  const finished = planned.filter(isFinished).length;
  const from = Math.max(0, Math.min(planned.findIndex(({ id }) => open.has(id)) - 2, planned.length - ROWS_AT_FIRST));
  const progress = (
    <small class="toolbar">
      <progress max={planned.length} value={finished} /> {finished} of {planned.length} finished
    </small>
  );
  return (
    <Panel title="Plan" aside={progress}>
      {(all ? planned : planned.slice(from, from + ROWS_AT_FIRST)).map((card) => {
        const [words, tone, icon] = progressOf(
          card,
          card.depends_on.filter((id) => open.has(id)),
        );
        const after = !words.startsWith('waits') && card.depends_on.map((id) => `#${id}`).join(', ');
        return (
          <a key={card.id} class={`planned ${card.parent ? 'part' : ''}`} href={linkTo(project, 'review', card.id)}>
            <span class={`mark ${tone}`}>
              <Icon name={icon} />
            </span>
            <span class="grow">
              <small>#{card.id}</small> <PlanKey text={card.key} />
              <Inline text={card.title} /> {after && <small>after {after}</small>}
            </span>
            <small>{words}</small>
          </a>
        );
      })}
      {!all && planned.length > ROWS_AT_FIRST && (
        <button type="button" class="more" onClick={() => setAll(true)}>
          All {count(planned.length, 'card')}
        </button>
      )}
    </Panel>
  );
}
