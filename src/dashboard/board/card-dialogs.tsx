import type { JSX } from 'preact';
import type { CardDetail, CardSummary } from '../../server/card-view.ts';
import type { LoopView } from '../../server/loop-view.ts';
import { call, pathOf, useFetched } from '../api.ts';
import { Dialog } from '../parts/dialog.tsx';
import { Choice, Field, Form, type Values } from '../parts/form.tsx';
import { Icon } from '../parts/icon.tsx';
import { Problem } from '../parts/panel.tsx';
import { waitsForReview } from '../review/queue.tsx';
import { linkTo } from '../route.ts';
import { heading } from '../words.ts';
import { CardBody } from './card-body.tsx';
import { Badges } from './card-tile.tsx';

interface Props {
  loop: LoopView;
  onClose(): void;
}

function Placing({ loop, status, priority }: { loop: LoopView; status: string; priority: string }): JSX.Element {
  const optionsOf = (values: string[], own: string): { value: string; label: string }[] =>
    [...new Set([...values, own])].map((value) => ({ value, label: heading(value) }));
  // The keys let a change by the loop reach an open dialog, so that saving does not undo it.
  return (
    <div class="fields">
      <Choice
        key={`s${status}`}
        label="Status"
        name="status"
        options={optionsOf(loop.statuses, status)}
        initial={status}
      />
      <Choice
        key={`p${priority}`}
        label="Priority"
        name="priority"
        options={optionsOf(loop.priorities, priority)}
        initial={priority}
      />
    </div>
  );
}

export function NewCardDialog({ loop, onClose }: Props): JSX.Element {
  const { project, priorities } = loop;
  async function add(values: Values): Promise<{ message: string }> {
    const { id } = await call<CardSummary>('POST', pathOf(project, 'cards'), values);
    return { message: `Card ${id} is on the board.` };
  }
  return (
    <Dialog title="Add a card" onClose={onClose}>
      <Form submit="Add" onSubmit={add} onDone={onClose}>
        <Field label="Title" name="title" required focus />
        <Field label="Details" name="body" rows={4} />
        <Field
          label="Proof"
          name="verify"
          hint="A shell command that exits 0 once the card is finished. Optional."
          code
        />
        <Placing loop={loop} status="todo" priority={priorities[(priorities.length - 1) >> 1] ?? ''} />
      </Form>
    </Dialog>
  );
}

export function CardDialog({ loop, card, onClose }: Props & { card: CardSummary }): JSX.Element {
  const { id, title, status, priority, blocked, updated } = card;
  const path = pathOf(loop.project, 'cards', id);
  const { data, error } = useFetched<CardDetail>(path, updated);
  const save = (values: Values): Promise<object> =>
    call('PATCH', path, {
      status: values.status === status ? undefined : values.status,
      priority: values.priority === priority ? undefined : values.priority,
      blocked: values.other ? false : undefined,
    });
  return (
    <Dialog title={title} wide onClose={onClose}>
      <Form submit="Save" other={blocked === null ? undefined : 'Unblock'} onSubmit={save} onDone={onClose}>
        <div class="toolbar">
          <Badges card={card} />
          {waitsForReview(card) && <a href={linkTo(loop.project, 'review', id)}>Review its diff</a>}
        </div>
        {blocked && (
          <p class="callout bad">
            <Icon name="blocked" /> <span>{blocked}</span>
          </p>
        )}
        <Problem text={error} />
        {data && <CardBody body={data.body} />}
        <Placing loop={loop} status={status} priority={priority} />
      </Form>
    </Dialog>
  );
}
