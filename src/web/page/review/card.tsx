import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { CardDetail, CardSummary } from '../../../app/views/cards.ts';
import type { CycleDetail } from '../../../app/views/cycle.ts';
import type { CycleEvent, LoopEvent } from '../../../app/views/events.ts';
import { plainReason } from '../../../state/verdict.ts';
import { pathOf, useFetched } from '../api.ts';
import { CardBody } from '../board/card-body.tsx';
import { Diff } from '../diff/diff.tsx';
import { Icon } from '../parts/icon.tsx';
import { Empty, Problem } from '../parts/panel.tsx';
import { Inline } from '../parts/prose.tsx';
import { linkTo } from '../route.ts';
import { heading } from '../words.ts';
import { Evidence } from './evidence.tsx';
import { Verdicts } from './verdicts.tsx';

/** One step often fixes several tests. This is the kept step straight after which a card was handed off. */
function stepBeforeHandOff(events: LoopEvent[], id: number): CycleEvent | undefined {
  const handOff = events.findLastIndex(
    (event) => event.type === 'card' && event.card === id && event.action === 'review',
  );
  const before = events.findLast(({ type }, index) => index < handOff && type !== 'card' && type !== 'check');
  return before?.type === 'cycle' && before.commit ? before : undefined;
}

function StepDiff({ project, cycle }: { project: string; cycle: number }): JSX.Element {
  const { data, error } = useFetched<CycleDetail>(pathOf(project, 'cycles', cycle));
  return data ? <Diff project={project} changes={data.changes} /> : <Problem text={error} />;
}

function Changes({
  project,
  card,
  step,
}: {
  project: string;
  card: CardDetail;
  step: CycleEvent | undefined;
}): JSX.Element {
  if (card.question) return <StepDiff project={project} cycle={card.question.cycle} />;
  const changes = card.changes.length > 0 ? card.changes : [card.subject ?? []].flat();
  if (changes.length > 0) return <Diff project={project} changes={changes} onBranch />;
  if (card.feedback)
    return (
      <p class="muted">
        It names no file of the branch. <a href={linkTo(project, 'review', 'diff')}>See all changes</a>
      </p>
    );
  if (!step || step.card === card.id)
    return (
      <div class="panel">
        <Empty icon="branch" title="No commit of its own">
          {step ? (
            <>
              Its work was taken off the branch. <a href={linkTo(project, 'cycles', step.cycle)}>Cycle {step.cycle}</a>{' '}
              still has it.
            </>
          ) : (
            'Nothing on the branch was made for this card.'
          )}
        </Empty>
      </div>
    );
  return (
    <div class="stack">
      <p class="muted">
        This card has no commit of its own. Its proof held after{' '}
        <a href={linkTo(project, 'cycles', step.cycle)}>cycle {step.cycle}</a>:{' '}
        <Inline text={plainReason(step.reason)} />
      </p>
      <StepDiff project={project} cycle={step.cycle} />
    </div>
  );
}

interface CardProps {
  project: string;
  card: CardSummary;
  events: LoopEvent[];
  /** The card that waits after this one. */
  next: number | undefined;
  /** Stands between the evidence and the diff. */
  children: ComponentChildren;
}

export function CardInReview({ project, card, events, next, children }: CardProps): JSX.Element {
  const { id, key, title, status, updated, doubts, proven, waits, has_commits, objection_count } = card;
  const { data, error } = useFetched<CardDetail>(
    pathOf(project, 'cards', id),
    [updated, status, doubts.length, proven, waits, has_commits, objection_count].join(),
  );
  const top = useRef<HTMLHeadingElement>(null);
  // The list may have been far down the page, and the button that had the focus is gone.
  useLayoutEffect(() => {
    top.current?.focus({ preventScroll: true });
    top.current?.parentElement?.scrollIntoView({ block: 'nearest' });
  }, []);
  const hasEdit = events.some(
    (event) => event.type === 'cycle' && event.cycle === data?.question?.cycle && event.files.length > 0,
  );
  return (
    <>
      <section class="panel evidence" aria-label="Evidence">
        <div>
          <p class="toolbar">
            <small class="grow">
              Card {id} {key && `· ${key}`} {status !== 'review' && `· ${heading(status)}`}
            </small>
            {next !== undefined && <a href={linkTo(project, 'review', next)}>Next</a>}
          </p>
          <h2 ref={top} tabIndex={-1}>
            <Inline text={title} />
          </h2>
        </div>
        <Problem text={error} />
        {data && (
          <>
            <Verdicts
              {...{ project, hasEdit }}
              card={data}
              onDecided={() => location.replace(linkTo(project, 'review', next))}
            />
            <Evidence project={project} card={data} />
            {data.shared_with.length > 0 && (
              <p class="muted">
                A revert also takes back the work of {data.shared_with.map((other) => `card ${other}`).join(', ')}.
              </p>
            )}
            {data.cost_words && <p class="muted">It took {data.cost_words}.</p>}
            <details class="fold" open={data.feedback !== null}>
              <summary>
                <Icon name="chevron" /> The card and its history
              </summary>
              <CardBody body={data.body} />
            </details>
          </>
        )}
      </section>
      {children}
      <div class="change">{data && <Changes project={project} card={data} step={stepBeforeHandOff(events, id)} />}</div>
    </>
  );
}
