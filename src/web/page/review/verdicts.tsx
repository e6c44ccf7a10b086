import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Rejection } from '../../../app/review.ts';
import type { CardDetail } from '../../../app/views/cards.ts';
import { call, pathOf } from '../api.ts';
import { Action } from '../parts/action.tsx';
import { Dialog } from '../parts/dialog.tsx';
import { Field, Tick } from '../parts/fields.tsx';
import { Form, type Values } from '../parts/form.tsx';
import { Icon } from '../parts/icon.tsx';
import { Inline } from '../parts/prose.tsx';

interface Props {
  project: string;
  card: CardDetail;
  /** The agent's question comes with an edit that can be taken. */
  hasEdit: boolean;
  onDecided(): void;
}

const FIX_IT = 'The person agrees with this. Do what it asks.';

function wordsFor({ id, question, feedback }: CardDetail): Record<'approve' | 'reject' | 'title' | 'label', string> {
  if (question)
    return {
      approve: 'Agree: let it edit the test',
      reject: 'Keep the test',
      title: 'Keep the test',
      label: 'Why is the test right?',
    };
  if (feedback?.state === 'waits')
    return { approve: 'Dismiss it', reject: 'Have it fixed', title: 'Have it fixed', label: 'Anything to add?' };
  return { approve: 'Approve', reject: 'Reject', title: `Reject card ${id}`, label: 'What is wrong with it?' };
}

function RejectDialog({ project, card, onDecided, onClose }: Props & { onClose(): void }): JSX.Element {
  const { id, commits, resting, feedback } = card;
  const { title, label } = wordsFor(card);
  async function reject({ note = FIX_IT, revert }: Values): Promise<object> {
    const answer = await call<Rejection>('POST', pathOf(project, 'cards', id, 'reject'), { note, revert: !!revert });
    return { ...answer, isWarning: answer.withdrawn.length > 0 };
  }
  const done = (): void => {
    onClose();
    onDecided();
  };
  return (
    <Dialog title={title} onClose={onClose}>
      <Form submit="Send back" draft={`reject ${project} ${id}`} onSubmit={reject} onDone={done}>
        <Field
          label={label}
          name="note"
          hint="The card goes back to todo, and the agent reads this."
          rows={4}
          required={feedback?.state !== 'waits'}
          focus
        />
        {commits.length > 0 && <Tick name="revert">Revert its commits too</Tick>}
        {resting.length > 0 && (
          <div class="callout warn">
            <Icon name="alert" />
            <span>
              <strong>Other cards rest on its commits</strong>
              {resting.map((other) => (
                <p key={other.id}>
                  #{other.id} {other.title}: <Inline text={other.why} />.
                </p>
              ))}
            </span>
          </div>
        )}
      </Form>
    </Dialog>
  );
}

export function Verdicts(props: Props): JSX.Element {
  const { project, card, hasEdit, onDecided } = props;
  const { id, status, waits, question, feedback } = card;
  const words = wordsFor(card);
  const isFinding = feedback?.state === 'waits';
  const [rejecting, setRejecting] = useState(false);
  const approve = (): Promise<object> =>
    call('POST', pathOf(project, 'cards', id, 'approve')).then((answer) => {
      onDecided();
      return answer;
    });
  return (
    <div class="verdicts">
      {waits && (
        <Action kind={isFinding ? '' : 'primary'} icon={isFinding ? 'cross' : 'check'} work={approve}>
          {question && hasEdit ? 'Take this edit' : words.approve}
        </Action>
      )}
      {(waits || status === 'done') && (
        <button type="button" class={`button ${isFinding ? 'primary' : ''}`} onClick={() => setRejecting(true)}>
          <Icon name={isFinding ? 'again' : 'cross'} /> {words.reject}
        </button>
      )}
      {rejecting && <RejectDialog {...props} onClose={() => setRejecting(false)} />}
    </div>
  );
}
