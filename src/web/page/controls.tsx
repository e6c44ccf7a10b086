import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { LoopView } from '../../app/views/loop.ts';
import { call, pathOf } from './api.ts';
import { ArchiveDialog, EditDialog } from './forms/edit-loop.tsx';
import type { StartKind } from './forms/start.tsx';
import { Action, type Work } from './parts/action.tsx';
import { Dialog } from './parts/dialog.tsx';
import { Field } from './parts/fields.tsx';
import { Form } from './parts/form.tsx';
import { Icon } from './parts/icon.tsx';

export function Controls({ loop, onStart }: { loop: LoopView; onStart(kind: StartKind): void }): JSX.Element {
  const { project, driver, state, working } = loop;
  const [dialog, setDialog] = useState<'suggest' | 'stop' | 'edit' | 'archive' | undefined>(undefined);
  const close = (): void => setDialog(undefined);
  const post = (act: string, body?: object): ReturnType<Work> => call('POST', pathOf(project, act), body);
  /** The state shows the effect, and the server's words for it are a terminal's. */
  const quietly = (act: string) => () => post(act).then(() => undefined);
  const paused = state === 'paused';
  return (
    <div class="controls">
      <button type="button" class="button" onClick={() => setDialog('edit')}>
        Edit
      </button>
      {!driver && (
        <button type="button" class="button" onClick={() => setDialog('archive')}>
          Archive
        </button>
      )}
      {!driver && loop.branch && loop.kept > 0 && (
        <button type="button" class="button" onClick={() => onStart('pull-request')}>
          <Icon name="branch" /> Pull request
        </button>
      )}
      <button type="button" class="button" onClick={() => setDialog('suggest')}>
        <Icon name="speak" /> Suggest
      </button>
      {state === 'waiting' && loop.reason !== 'workers' && loop.reason !== 'pull_request' && (
        <Action icon="play" work={quietly('continue')}>
          Go on now
        </Action>
      )}
      {driver && (
        <Action
          icon={paused ? 'play' : 'pause'}
          kind={paused ? 'primary' : ''}
          work={quietly(paused ? 'continue' : 'pause')}
        >
          {paused ? 'Continue' : 'Pause'}
        </Action>
      )}
      {driver ? (
        <button type="button" class="button" onClick={() => setDialog('stop')}>
          <Icon name="stop" /> Stop
        </button>
      ) : (
        <button type="button" class="button primary" onClick={() => onStart('start')}>
          <Icon name="play" /> Start
        </button>
      )}
      {dialog === 'edit' && <EditDialog loop={loop} onClose={close} />}
      {dialog === 'archive' && <ArchiveDialog loop={loop} onClose={close} />}
      {dialog === 'suggest' && (
        <Dialog title="Suggest" onClose={close}>
          <Form
            submit="Send"
            draft={`suggest ${project}`}
            onSubmit={({ text }) => post('suggest', { text })}
            onDone={close}
          >
            <Field
              label="What should the agent know?"
              name="text"
              hint="The next brief carries it, and a loop that is stuck tries again."
              rows={5}
              required
              focus
            />
          </Form>
        </Dialog>
      )}
      {dialog === 'stop' && (
        <Dialog title={`Stop ${project}?`} onClose={close}>
          <Form
            submit="Stop now"
            other={working.length > 0 ? 'After this cycle' : undefined}
            onSubmit={({ other }) => post('stop', { after_cycle: other !== undefined })}
            onDone={close}
          >
            <p>Kept steps stay on the branch. A step that is under way is saved, then undone.</p>
          </Form>
        </Dialog>
      )}
    </div>
  );
}
