import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { CardDetail } from '../../server/card-view.ts';
import { call } from '../api.ts';
import { CardBody } from '../board/card-body.tsx';
import { Action } from '../parts/action.tsx';
import { Dialog } from '../parts/dialog.tsx';
import { Field, Form, Tick, type Values } from '../parts/form.tsx';
import { Icon } from '../parts/icon.tsx';
import { Inline } from '../parts/prose.tsx';

export function Evidence({ path, card }: { path: string; card: CardDetail }): JSX.Element {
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
