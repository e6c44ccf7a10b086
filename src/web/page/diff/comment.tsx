import type { JSX } from 'preact';
import { call, pathOf } from '../api.ts';
import { Dialog } from '../parts/dialog.tsx';
import { Field } from '../parts/fields.tsx';
import type { Values } from '../parts/form.tsx';
import { Form } from '../parts/form.tsx';
import { visible } from './lines.tsx';

/** A line of a file as a commit has it. */
export interface LinePlace {
  commit: string;
  path: string;
  line: number;
}

export function CommentDialog({
  project,
  place,
  onClose,
}: {
  project: string;
  place: LinePlace;
  onClose(): void;
}): JSX.Element {
  const { commit, path, line } = place;
  const send = (values: Values): Promise<object> =>
    call('POST', pathOf(project, 'comments'), { commit, path, line: Number(values.line), text: values.text });
  return (
    <Dialog title={`Comment on ${visible(path)}`} onClose={onClose}>
      <Form submit="Make it a card" draft={`comment ${project} ${path} ${line}`} onSubmit={send} onDone={onClose}>
        <Field
          label="What should change?"
          name="text"
          hint="The agent gets this with the code around the line. The goal is not met until it has answered."
          rows={4}
          required
          focus
        />
        <Field label="Line" name="line" step={1} initial={line} required />
      </Form>
    </Dialog>
  );
}
