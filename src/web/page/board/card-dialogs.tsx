import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { CardDetail, CardSummary } from '../../../app/views/cards.ts';
import type { LoopView } from '../../../app/views/loop.ts';
import { call, pathOf, useFetched } from '../api.ts';
import { Dialog } from '../parts/dialog.tsx';
import { forgetDraft } from '../parts/drafts.ts';
import { Choice, Field } from '../parts/fields.tsx';
import { Form, type Values } from '../parts/form.tsx';
import { Icon } from '../parts/icon.tsx';
import { Problem } from '../parts/panel.tsx';
import { Inline } from '../parts/prose.tsx';
import { toast } from '../parts/toasts.tsx';
import { linkTo } from '../route.ts';
import { heading } from '../words.ts';
import { CardBody } from './card-body.tsx';
import { Badges } from './card-tile.tsx';

const PROOF_HINT = 'A shell command that exits 0 once the card is finished. Optional.';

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
      <Form submit="Add" draft={`new card ${project}`} onSubmit={add} onDone={onClose}>
        <Field label="Title" name="title" required focus />
        <Field label="Details" name="body" rows={4} />
        <Field label="Proof" name="verify" hint={PROOF_HINT} code />
        <Placing loop={loop} status="todo" priority={priorities[(priorities.length - 1) >> 1] ?? ''} />
      </Form>
    </Dialog>
  );
}

export function dropsDoubts({ doubts }: CardSummary, status: string | undefined): boolean {
  return doubts.length > 0 && (status === 'done' || status === 'archived');
}

/** To unblock or close such a card would not answer it, so the person is taken to the question. */
export function showQuestion(project: string, { id }: CardSummary): void {
  location.hash = linkTo(project, 'review', id);
  toast(`Card ${id} has a question for you. Answer it first.`, 'warn', false);
}

export function skipsQuestion({ waits }: CardSummary, status: string | undefined): boolean {
  return waits === 'question' && (status === 'review' || status === 'done');
}

export function DoubtsDialog({
  loop: { project },
  card,
  status,
  onClose,
}: Props & { card: CardSummary; status: string }): JSX.Element {
  return (
    <Dialog title={`Card ${card.id} has a doubt`} onClose={onClose}>
      <Form
        submit={`Accept it, and move to ${heading(status)}`}
        onSubmit={() => call('PATCH', pathOf(project, 'cards', card.id), { status })}
        onDone={onClose}
      >
        {card.doubts.map((doubt) => (
          <p key={doubt} class="callout warn">
            <span>
              <Inline text={doubt} />
            </span>
          </p>
        ))}
        <a href={linkTo(project, 'review', card.id)}>See its diff first</a>
      </Form>
    </Dialog>
  );
}

function Wording({ card: { title, text, verify } }: { card: CardDetail }): JSX.Element {
  return (
    <>
      <Field label="Title" name="title" initial={title} required />
      <Field label="Details" name="text" initial={text} rows={8} />
      {verify !== null && (
        <Field
          label="Proof"
          name="verify"
          initial={verify}
          hint={PROOF_HINT}
          rows={verify.includes('\n') ? 4 : 1}
          code
        />
      )}
    </>
  );
}

export function CardDialog({
  loop,
  card,
  onAsk,
  onClose,
}: Props & { card: CardSummary; onAsk(status: string): void }): JSX.Element {
  const { id, title, status, priority, blocked, updated, waits, has_commits } = card;
  const path = pathOf(loop.project, 'cards', id);
  const { data, error } = useFetched<CardDetail>(path, updated);
  /** The card as it was when the editing began. Only what differs from that is sent. */
  const [edited, setEdited] = useState<CardDetail | undefined>(undefined);
  async function save(values: Values): Promise<undefined> {
    const changed = (name: string, was: string | null | undefined): string | undefined =>
      typeof was === 'string' && (values[name] ?? '') !== was.trim() ? (values[name] ?? '') : undefined;
    const meetsQuestion = skipsQuestion(card, values.status) || (values.other !== undefined && waits === 'question');
    const mustAsk = meetsQuestion || (values.status !== status && dropsDoubts(card, values.status));
    await call('PATCH', path, {
      ...{
        title: changed('title', edited?.title),
        text: changed('text', edited?.text),
        verify: changed('verify', edited?.verify),
      },
      status: mustAsk ? undefined : changed('status', status),
      priority: changed('priority', priority),
      blocked: values.other && !meetsQuestion ? false : undefined,
    });
    if (meetsQuestion) showQuestion(loop.project, card);
    else if (mustAsk) onAsk(values.status ?? '');
  }
  const draft = `card ${path} ${edited?.updated}`;
  function giveUp(): void {
    forgetDraft(draft);
    onClose();
  }
  return (
    <Dialog title={title} wide onClose={giveUp}>
      <Form
        submit="Save"
        other={blocked === null ? undefined : 'Unblock'}
        draft={edited && draft}
        onSubmit={save}
        onDone={onClose}
      >
        <div class="toolbar">
          <span class="grow">
            <Badges card={card} />
          </span>
          {(waits || has_commits) && (
            <a href={linkTo(loop.project, 'review', id)}>{waits ? 'Review its diff' : 'See its diff'}</a>
          )}
          {data && !edited && (
            <button type="button" class="button small" onClick={() => setEdited(data)}>
              Edit
            </button>
          )}
        </div>
        {blocked && (
          <p class="callout bad">
            <Icon name="blocked" /> <span>{blocked}</span>
          </p>
        )}
        <Problem text={error} />
        {edited ? <Wording card={edited} /> : data && <CardBody body={data.body} />}
        <Placing loop={loop} status={status} priority={priority} />
      </Form>
    </Dialog>
  );
}
