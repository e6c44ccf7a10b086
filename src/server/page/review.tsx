import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { CardDetail, CardSummary } from '../card-view.ts';
import { call, pathOf, useFetched } from './api.ts';
import { CardBody } from './board/card-body.tsx';
import { Action } from './parts/action.tsx';
import { Dialog } from './parts/dialog.tsx';
import { Diff } from './parts/diff.tsx';
import { Field, Form, Tick, type Values } from './parts/form.tsx';
import { Icon } from './parts/icon.tsx';
import { Empty, Panel, Problem } from './parts/panel.tsx';
import { Inline } from './parts/prose.tsx';
import { linkTo } from './route.ts';

const QUEUE_SHOWN = 50;

export function waitsForReview({ status, doubts }: CardSummary): boolean {
  return status === 'review' || doubts.length > 0;
}

/** Doubts come first. */
export function reviewQueue(cards: CardSummary[]): CardSummary[] {
  return cards
    .filter(waitsForReview)
    .sort((a, b) => Math.sign(b.doubts.length) - Math.sign(a.doubts.length) || a.id - b.id);
}

function Evidence({ path, card }: { path: string; card: CardDetail }): JSX.Element {
  const { id, proof, proven, doubts, commits, body } = card;
  const [rejecting, setRejecting] = useState(false);
  const close = (): void => setRejecting(false);
  const reject = ({ note, revert }: Values): Promise<object> =>
    call('POST', `${path}/reject`, { note, revert: !!revert });
  return (
    <>
      <p class={`callout ${proven ? 'good' : 'warn'}`}>
        <Icon name={proven ? 'check' : 'alert'} />
        <span>
          <strong>{proven ? 'Proof' : 'Unproven'}</strong>
          <Inline text={proof || 'The loop has not handed this card off.'} />
        </span>
      </p>
      {doubts.map((doubt) => (
        <p key={doubt} class="callout warn">
          <Icon name="alert" />
          <span>
            <strong>Doubt</strong>
            <Inline text={doubt} />
          </span>
        </p>
      ))}
      <div class="verdicts">
        <Action kind="primary" icon="check" work={() => call('POST', `${path}/approve`)}>
          Approve
        </Action>
        <button type="button" class="button" onClick={() => setRejecting(true)}>
          <Icon name="cross" /> Reject
        </button>
      </div>
      <details class="fold">
        <summary>
          <Icon name="chevron" /> The card and its history
        </summary>
        <CardBody body={body} />
      </details>
      {rejecting && (
        <Dialog title={`Reject card ${id}`} onClose={close}>
          <Form submit="Send back" onSubmit={reject} onDone={close}>
            <Field
              label="What is wrong with it?"
              name="note"
              hint="The card goes back to todo, and the agent reads this."
              rows={4}
              required
              focus
            />
            {commits.length > 0 && <Tick name="revert">Revert its commits too</Tick>}
          </Form>
        </Dialog>
      )}
    </>
  );
}

function CardInReview({
  project,
  card,
  queue,
}: {
  project: string;
  card: CardSummary;
  queue: CardSummary[];
}): JSX.Element {
  const path = pathOf(project, 'cards', card.id);
  const { data, error } = useFetched<CardDetail>(path, `${card.updated} ${card.doubts.length}`);
  return (
    <div class="review">
      <section class="panel evidence" aria-label="Evidence">
        <div>
          <small>Card {card.id}</small>
          <h2>
            <Inline text={card.title} />
          </h2>
        </div>
        <Problem text={error} />
        {data && <Evidence key={card.id} path={path} card={data} />}
      </section>
      <div class="change">
        {data?.diff && <Diff key={card.id} diff={data.diff} />}
        {data?.diff === '' && (
          <div class="panel">
            <Empty icon="branch" title="No commit of its own">
              Another card's step finished this one, or its work lay outside the repository.
            </Empty>
          </div>
        )}
      </div>
      <Panel title="Waiting" aside={<small>{queue.length}</small>}>
        {queue.slice(0, QUEUE_SHOWN).map(({ id, title, doubts }) => (
          <a key={id} class="queued" href={linkTo(project, 'review', id)} aria-current={id === card.id}>
            <small>#{id}</small>
            <span class="grow">{title}</span>
            {doubts.length > 0 && <span class="badge warn">doubt</span>}
          </a>
        ))}
      </Panel>
    </div>
  );
}

export function Review({ project, cards, id }: { project: string; cards: CardSummary[]; id?: number }): JSX.Element {
  const queue = reviewQueue(cards);
  const card = queue.find((each) => each.id === id) ?? queue[0];
  // Named in the address, a card stays on show when another comes in ahead of it.
  useEffect(() => {
    if (card && card.id !== id) location.replace(linkTo(project, 'review', card.id));
  }, [project, card, id]);
  return card ? (
    <CardInReview project={project} card={card} queue={queue} />
  ) : (
    <Empty icon="check" title="Nothing waits for your review">
      A card comes here, with its diff and its proof, when the loop has finished it.
    </Empty>
  );
}
