import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { CardDetail } from '../../../app/views/cards.ts';
import { call, pathOf } from '../api.ts';
import { Action } from '../parts/action.tsx';
import { Dialog } from '../parts/dialog.tsx';
import { Field, Form, Tick, type Values } from '../parts/form.tsx';
import { Icon } from '../parts/icon.tsx';

interface Props {
  project: string;
  card: CardDetail;
  /** The agent's question comes with an edit that can be taken. */
  hasEdit: boolean;
  onDecided(): void;
}

function RejectDialog({ project, card, onDecided, onClose }: Props & { onClose(): void }): JSX.Element {
  const { id, commits, resting, question } = card;
  const reject = ({ note, revert }: Values): Promise<object> =>
    call('POST', pathOf(project, 'cards', id, 'reject'), { note, revert: !!revert });
  const done = (): void => {
    onClose();
    onDecided();
  };
  return (
    <Dialog title={question ? 'Keep the test' : `Reject card ${id}`} onClose={onClose}>
      <Form submit="Send back" draft={`reject ${project} ${id}`} onSubmit={reject} onDone={done}>
        <Field
          label={question ? 'Why is the test right?' : 'What is wrong with it?'}
          name="note"
          hint="The card goes back to todo, and the agent reads this."
          rows={4}
          required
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
                  #{other.id} {other.title}: {other.why}.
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
  const { id, status, waits, question } = card;
  const [rejecting, setRejecting] = useState(false);
  const decide =
    (...path: (string | number)[]) =>
    (): Promise<object> =>
      call('POST', pathOf(project, ...path)).then((answer) => {
        onDecided();
        return answer;
      });
  return (
    <div class="verdicts">
      {question && hasEdit && (
        <Action kind="primary" icon="check" work={decide('cycles', question.cycle, 'adopt')}>
          Take this edit
        </Action>
      )}
      {waits && !question && (
        <Action kind="primary" icon="check" work={decide('cards', id, 'approve')}>
          Approve
        </Action>
      )}
      {(waits || status === 'done') && (
        <button type="button" class="button" onClick={() => setRejecting(true)}>
          <Icon name="cross" /> {question ? 'Keep the test' : 'Reject'}
        </button>
      )}
      {rejecting && <RejectDialog {...props} onClose={() => setRejecting(false)} />}
    </div>
  );
}
