import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { CardSummary } from '../../../app/views/cards.ts';
import { byUrgency } from '../../../app/views/review/urgency.ts';
import { call, pathOf } from '../api.ts';
import { Action } from '../parts/action.tsx';
import { Panel } from '../parts/panel.tsx';
import { PlanKey } from '../parts/prose.tsx';
import { linkTo } from '../route.ts';
import { count } from '../words.ts';

const ROWS_AT_ONCE = 50;

export function reviewQueue(cards: CardSummary[]): CardSummary[] {
  return cards.filter(({ waits }) => waits).sort((a, b) => byUrgency(a, b) || a.id - b.id);
}

const FEEDBACK_BADGES = { reviewer: 'finding', comment: 'comment' };

export function Queue({
  project,
  queue,
  current,
}: {
  project: string;
  queue: CardSummary[];
  current?: number;
}): JSX.Element {
  const [shown, setShown] = useState(ROWS_AT_ONCE);
  const sound = queue.filter(({ waits }) => waits === 'proven').map(({ id }) => id);
  const approve = (): Promise<object> =>
    call('POST', pathOf(project, 'review', 'approve'), { cards: sound, only_proven: true }).finally(() =>
      location.replace(linkTo(project, 'review')),
    );
  return (
    <Panel title="Waiting" aside={<small>{count(queue.length, 'card')}</small>}>
      {sound.length > 1 && (
        <p class="bulk">
          <Action kind="small" icon="check" work={approve}>
            Approve {sound.length} that nothing objects to
          </Action>
        </p>
      )}
      <div class="queue">
        {queue.slice(0, shown).map(({ id, key, title, waits, feedback_by }) => (
          <a key={id} class="queued" href={linkTo(project, 'review', id)} aria-current={id === current}>
            <small>#{id}</small>
            <span class="grow">
              <PlanKey text={key} />
              {title}
            </span>
            {waits !== 'proven' && (
              <span class="badge warn">{feedback_by && waits === 'doubt' ? FEEDBACK_BADGES[feedback_by] : waits}</span>
            )}
          </a>
        ))}
      </div>
      {queue.length === 0 && <p class="queued muted">Nothing waits for your review.</p>}
      {queue.length > shown && (
        <button type="button" class="more" onClick={() => setShown(shown + 4 * ROWS_AT_ONCE)}>
          {count(queue.length - shown, 'more', 'more')}
        </button>
      )}
    </Panel>
  );
}
