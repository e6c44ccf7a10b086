import type { JSX } from 'preact';
import type { CardSummary } from '../../../app/views/cards.ts';
import type { LoopData } from '../live.ts';
import { Criteria } from '../overview/criteria.tsx';
import { Empty } from '../parts/panel.tsx';
import type { Route } from '../route.ts';
import { linkTo } from '../route.ts';
import { Asked } from './asked.tsx';
import { BranchDiff } from './branch.tsx';
import { CardInReview } from './card.tsx';
import { Queue, reviewQueue } from './queue.tsx';

interface Props extends LoopData {
  route: Route;
}

function Content({ loop, cards, events, route: { id, isDiff }, queue }: Props & { queue: CardSummary[] }): JSX.Element {
  const { project, tip } = loop;
  const version = `${tip} ${cards.map(({ updated, status, waits, proven }) => `${updated}${status}${waits}${proven}`)}`;
  if (isDiff) return <BranchDiff project={project} version={version} />;
  if (!id)
    return (
      <div class="beside">
        <div class="stack">
          <Asked project={project} version={version} />
          <Criteria loop={loop} />
        </div>
        <Queue project={project} queue={queue} />
      </div>
    );
  const card = cards.find((each) => each.id === id);
  if (!card)
    return (
      <Empty icon="alert" title={`There is no card ${id}`}>
        <a href={linkTo(project, 'review')}>See the cards that wait</a>
      </Empty>
    );
  const next = queue[queue.indexOf(card) + 1] ?? queue.find((each) => each !== card);
  return (
    <div class="review">
      <CardInReview key={id} {...{ project, card, events }} next={next?.id}>
        <Queue project={project} queue={queue} current={id} />
      </CardInReview>
    </div>
  );
}

/** It opens on what was asked. The whole diff, and each card with its own, are one step away. */
export function Review(props: Props): JSX.Element {
  const {
    loop: { project },
    cards,
    route: { id, isDiff },
  } = props;
  const queue = reviewQueue(cards);
  const first = id ?? queue[0]?.id;
  return (
    <div class="stack">
      <nav class="chips" aria-label="Review">
        <a href={linkTo(project, 'review')} aria-current={!id && !isDiff}>
          Summary
        </a>
        <a href={linkTo(project, 'review', 'diff')} aria-current={isDiff}>
          All changes
        </a>
        {first && (
          <a href={linkTo(project, 'review', first)} aria-current={first === id}>
            Card by card
          </a>
        )}
      </nav>
      <Content {...props} queue={queue} />
    </div>
  );
}
