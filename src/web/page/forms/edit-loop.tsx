import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Farewell } from '../../../app/finish.ts';
import type { LoopView } from '../../../app/views/loop.ts';
import { call, pathOf } from '../api.ts';
import { Dialog } from '../parts/dialog.tsx';
import { forgetDraft } from '../parts/drafts.ts';
import { Field } from '../parts/fields.tsx';
import { Form, type Values } from '../parts/form.tsx';
import { toast } from '../parts/toasts.tsx';
import { linkTo, NEW_GOAL } from '../route.ts';
import { count } from '../words.ts';
import { PaceFields, paceOf } from './pace.tsx';

interface Props {
  loop: LoopView;
  onClose(): void;
}

export function EditDialog({ loop, onClose }: Props): JSX.Element {
  const [{ project, goal, whole_goal, criteria, pace }] = useState(loop);
  const [lines, fitsLines] = [criteria.join('\n'), !criteria.some((command) => command.includes('\n'))];
  const save = (values: Values): Promise<object> =>
    call('PATCH', pathOf(project), {
      goal: whole_goal && values.goal !== goal ? values.goal : undefined,
      dod:
        fitsLines && (values.dod ?? '') !== lines
          ? (values.dod ?? '').split('\n').filter((line) => line.trim())
          : undefined,
      ...paceOf(values, pace),
    });
  const draft = `edit ${project} ${goal}${lines}`;
  function giveUp(): void {
    forgetDraft(draft);
    onClose();
  }
  return (
    <Dialog title={`Edit ${project}`} wide onClose={giveUp}>
      <Form submit="Save" draft={draft} onSubmit={save} onDone={onClose}>
        {whole_goal && <Field label="Goal" name="goal" rows={6} initial={goal} required />}
        {fitsLines && (
          <Field
            label="Criteria"
            name="dod"
            rows={3}
            initial={lines}
            hint="The Definition of Done: a shell command a line."
            code
          />
        )}
        <PaceFields pace={pace} />
        <p class="muted">
          {whole_goal && fitsLines
            ? 'The other settings are'
            : 'Very long goals, criteria of several lines and the other settings are'}{' '}
          in GOAL.md and LOOP.md, in <code>{loop.anchor}</code>.
        </p>
      </Form>
    </Dialog>
  );
}

export function ArchiveDialog({ loop: { project, to_review, met, workspace }, onClose }: Props): JSX.Element {
  async function archive(): Promise<undefined> {
    const { archive, merge } = await call<Farewell>('POST', pathOf(project, 'finish'));
    location.hash = linkTo(NEW_GOAL);
    toast(`${project} is archived in ${archive}.${merge ? ` To take its work: ${merge}` : ''}`, 'good', true);
  }
  return (
    <Dialog title={`Archive ${project}?`} onClose={onClose}>
      <Form submit="Archive" onSubmit={archive} onDone={onClose}>
        <p>
          Its board and history move to the archive, with a report. Its branch stays, and{' '}
          {workspace === 'worktree'
            ? 'its private copies are removed.'
            : 'your checkout goes back to the branch that you started from.'}
        </p>
        {!met && <p class="callout warn">The goal is not met.</p>}
        {to_review > 0 && (
          <p class="callout warn">{count(to_review, 'card still waits', 'cards still wait')} for your review.</p>
        )}
      </Form>
    </Dialog>
  );
}
