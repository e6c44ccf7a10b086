import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { RequirementView } from '../../../app/views/review/requirements.ts';
import { pathOf, useFetched } from '../api.ts';
import type { IconName } from '../parts/icon.tsx';
import { Icon } from '../parts/icon.tsx';
import { Panel, Problem } from '../parts/panel.tsx';
import { Inline, PlanKey } from '../parts/prose.tsx';
import { linkTo } from '../route.ts';
import type { Tone } from '../words.ts';
import { count, heading } from '../words.ts';
import { Objections, ReviewersWord } from './evidence.tsx';

const ROWS_AT_ONCE = 50;

function markOf({ card, left_out, needs_you }: RequirementView): [words: string, Tone, IconName] {
  if (!card) return [left_out ? 'left out' : 'no card', 'warn', 'alert'];
  if (needs_you) return [card.waits ?? 'blocked', 'warn', 'alert'];
  if (card.status === 'done') return ['approved', 'good', 'check'];
  return card.proven ? ['proven', 'good', 'check'] : [heading(card.status).toLowerCase(), 'quiet', 'dash'];
}

function Row({ project, requirement }: { project: string; requirement: RequirementView }): JSX.Element {
  const { text, card, left_out } = requirement;
  const [words, tone, icon] = markOf(requirement);
  return (
    <li class="requirement">
      <span class={`mark ${tone}`}>
        <Icon name={icon} />
      </span>
      <div class="grow">
        <p class="toolbar">
          <strong class="grow">
            <PlanKey text={card?.key} />
            <Inline text={text} />
          </strong>
          <span class={`badge ${tone}`}>{words}</span>
          {card && <a href={linkTo(project, 'review', card.id)}>Card {card.id}</a>}
        </p>
        <p class="muted">
          <Inline text={left_out ?? card?.proof ?? ''} />
        </p>
        {card && <Objections project={project} card={card} />}
        {card && <ReviewersWord project={project} card={card} />}
      </div>
    </li>
  );
}

/** Each requirement with its evidence. `version` changes when that may have. */
export function Asked({ project, version }: { project: string; version: string }): JSX.Element | null {
  const { data = [], error } = useFetched<RequirementView[]>(pathOf(project, 'requirements'), version);
  const [shown, setShown] = useState(ROWS_AT_ONCE);
  if (data.length === 0) return <Problem text={error} />;
  const proven = data.filter(({ card }) => card?.proven).length;
  const needing = data.filter(({ needs_you }) => needs_you).length;
  const totals = `${proven} of ${data.length} with evidence${needing > 0 ? `, ${count(needing, 'needs', 'need')} you` : ''}`;
  return (
    <Panel title="What was asked" aside={<small>{totals}</small>}>
      <ul>
        {data.slice(0, shown).map((requirement) => (
          <Row key={`${requirement.card?.id} ${requirement.text}`} project={project} requirement={requirement} />
        ))}
      </ul>
      {data.length > shown && (
        <button type="button" class="more" onClick={() => setShown(shown + 4 * ROWS_AT_ONCE)}>
          {count(data.length - shown, 'more', 'more')}
        </button>
      )}
    </Panel>
  );
}
