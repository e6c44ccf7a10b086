import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { CardSummary } from '../../../app/views/cards.ts';
import { call, pathOf } from '../api.ts';
import { Action } from '../parts/action.tsx';
import { Panel } from '../parts/panel.tsx';
import { linkTo } from '../route.ts';
import { count } from '../words.ts';

const ROWS_AT_ONCE = 50;
const MOST_URGENT_FIRST: CardSummary['waits'][] = ['question', 'doubt', 'unproven', 'proven'];

export function reviewQueue(cards: CardSummary[]): CardSummary[] {
  const rank = ({ waits }: CardSummary): number => MOST_URGENT_FIRST.indexOf(waits);
  return cards.filter(({ waits }) => waits).sort((a, b) => rank(a) - rank(b) || a.id - b.id);
}

export function Queue({
  project,
  queue,
  current,
}: {
  project: string;
  queue: CardSummary[];
  current: number;
}): JSX.Element {
  const [shown, setShown] = useState(ROWS_AT_ONCE);
  const sound = queue.filter(({ waits }) => waits === 'proven').map(({ id }) => id);
  const approve = (): Promise<object> =>
    call('POST', pathOf(project, 'review', 'approve'), { cards: sound }).finally(() =>
      location.replace(linkTo(project, 'review')),
    );
  const approveSound = sound.length > 1 && (
    <Action kind="small" work={approve}>
      Approve {sound.length} proven, without doubts
    </Action>
  );
  return (
    <Panel title="Waiting" aside={approveSound}>
      {queue.slice(0, shown).map(({ id, title, waits }) => (
        <a key={id} class="queued" href={linkTo(project, 'review', id)} aria-current={id === current}>
          <small>#{id}</small>
          <span class="grow">{title}</span>
          {waits !== 'proven' && <span class="badge warn">{waits}</span>}
        </a>
      ))}
      {queue.length === 0 && <p class="queued muted">Nothing waits for your review.</p>}
      {queue.length > shown && (
        <button type="button" class="more" onClick={() => setShown(shown + 4 * ROWS_AT_ONCE)}>
          {count(queue.length - shown, 'more', 'more')}
        </button>
      )}
    </Panel>
  );
}
