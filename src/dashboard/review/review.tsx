import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import type { CardDetail, CardSummary } from '../../server/card-view.ts';
import type { CycleDetail } from '../../server/cycle-view.ts';
import type { CycleEvent, LoopEvent } from '../../views/events.ts';
import { pathOf, useFetched } from '../api.ts';
import type { LoopData } from '../live.ts';
import { Diff } from '../parts/diff.tsx';
import { Empty, Problem } from '../parts/panel.tsx';
import { Inline } from '../parts/prose.tsx';
import { linkTo } from '../route.ts';
import { Evidence } from './evidence.tsx';
import { Queue, reviewQueue } from './queue.tsx';

/** One step often mends several tests. This is the kept step straight after which a card was handed off. */
function stepBeforeHandOff(events: LoopEvent[], id: number): CycleEvent | undefined {
  const handOff = events.findLastIndex(
    (event) => event.type === 'card' && event.card === id && event.action === 'review',
  );
  const before = events.findLast(({ type }, index) => index < handOff && type !== 'card' && type !== 'check');
  return before?.type === 'cycle' && before.commit ? before : undefined;
}

function OthersStep({ project, step }: { project: string; step: CycleEvent }): JSX.Element {
  const { data, error } = useFetched<CycleDetail>(pathOf(project, 'cycles', step.cycle));
  return (
    <div class="stack">
      <p class="muted">
        This card has no commit of its own. Its proof held after{' '}
        <a href={linkTo(project, 'cycles', step.cycle)}>cycle {step.cycle}</a>: <Inline text={step.reason} />
      </p>
      <Problem text={error} />
      {data && <Diff diff={data.diff} />}
    </div>
  );
}

function CardInReview({ project, card, step }: { project: string; card: CardSummary; step?: CycleEvent }): JSX.Element {
  const path = pathOf(project, 'cards', card.id);
  const { data, error } = useFetched<CardDetail>(path, `${card.updated} ${card.doubts.length} ${card.proven}`);
  return (
    <>
      <section class="panel evidence" aria-label="Evidence">
        <div>
          <small>Card {card.id}</small>
          <h2>
            <Inline text={card.title} />
          </h2>
        </div>
        <Problem text={error} />
        {data && <Evidence path={path} card={data} />}
      </section>
      <div class="change">
        {data?.diff && <Diff diff={data.diff} />}
        {data?.diff === '' && step && <OthersStep project={project} step={step} />}
        {data?.diff === '' && !step && (
          <div class="panel">
            <Empty icon="branch" title="No commit of its own">
              It was finished by something else, or its work lay outside the repository.
            </Empty>
          </div>
        )}
      </div>
    </>
  );
}

export function Review({ loop: { project }, cards, events, id }: LoopData & { id?: number }): JSX.Element {
  const queue = reviewQueue(cards);
  const card = queue.find((each) => each.id === id) ?? queue[0];
  const shown = card?.id;
  // Named in the address, a card stays on show when another comes in ahead of it.
  useEffect(() => {
    const isHere = location.hash.startsWith(linkTo(project, 'review'));
    if (shown && shown !== id && isHere) location.replace(linkTo(project, 'review', shown));
  }, [project, shown, id]);
  return card ? (
    <div class="review">
      <CardInReview key={card.id} project={project} card={card} step={stepBeforeHandOff(events, card.id)} />
      <Queue project={project} queue={queue} current={card.id} />
    </div>
  ) : (
    <Empty icon="check" title="Nothing waits for your review">
      A card comes here, with its diff and its proof, when the loop has finished it.
    </Empty>
  );
}
