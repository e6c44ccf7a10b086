import type { JSX } from 'preact';
import type { CardSummary } from '../../server/card-view.ts';
import { call, pathOf } from '../api.ts';
import { Action } from '../parts/action.tsx';
import { Panel } from '../parts/panel.tsx';
import { linkTo } from '../route.ts';
import { count } from '../words.ts';

const MOST_SHOWN = 50;

export function waitsForReview({ status, doubts }: CardSummary): boolean {
  return status === 'review' || doubts.length > 0;
}

/** What most needs a person comes first: doubts, then cards with no proof. */
export function reviewQueue(cards: CardSummary[]): CardSummary[] {
  const rank = ({ doubts, proven }: CardSummary): number => (doubts.length > 0 ? 0 : proven ? 2 : 1);
  return cards.filter(waitsForReview).sort((a, b) => rank(a) - rank(b) || a.id - b.id);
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
  const sound = queue.filter(({ proven, doubts }) => proven && doubts.length === 0).map(({ id }) => id);
  const approveSound = sound.length > 1 && (
    <Action kind="small" work={() => call('POST', pathOf(project, 'review', 'approve'), { cards: sound })}>
      Approve {sound.length} proven, without doubts
    </Action>
  );
  return (
    <Panel title="Waiting" aside={approveSound}>
      {queue.slice(0, MOST_SHOWN).map(({ id, title, doubts, proven }) => (
        <a key={id} class="queued" href={linkTo(project, 'review', id)} aria-current={id === current}>
          <small>#{id}</small>
          <span class="grow">{title}</span>
          {(doubts.length > 0 || !proven) && <span class="badge warn">{doubts.length > 0 ? 'doubt' : 'unproven'}</span>}
        </a>
      ))}
      {queue.length > MOST_SHOWN && <p class="queued muted">And {count(queue.length - MOST_SHOWN, 'more', 'more')}</p>}
    </Panel>
  );
}
