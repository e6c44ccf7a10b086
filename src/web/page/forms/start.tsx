import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { LoopView } from '../../../app/views/loop.ts';
import type { RepositoryView } from '../../server/loops.ts';
import { call, pathOf } from '../api.ts';
import { Dialog } from '../parts/dialog.tsx';
import { Choice, Field, Tick } from '../parts/fields.tsx';
import { Form, type Values } from '../parts/form.tsx';
import { count } from '../words.ts';
import { PaceFields, paceOf } from './pace.tsx';

const COMMAND = 'command';
/** These agents are listed even where they are not installed. */
const BEST_KNOWN = 4;

interface Props {
  repository: RepositoryView;
  loop?: LoopView;
}

export function agentOf({ agent, agent_cmd }: Values): object {
  return agent === COMMAND ? { agent_cmd } : { agent };
}

export function placeOf({
  where,
  workers,
  sandbox,
  pr,
}: Values): Record<'worktree' | 'include_dirty' | 'sandbox' | 'pr', boolean> & { workers: number | undefined } {
  const many = where === 'worktree' && Number(workers) > 1;
  return {
    worktree: where === 'worktree',
    include_dirty: where === 'include_dirty',
    workers: many ? Number(workers) : undefined,
    sandbox: !!sandbox,
    pr: !!pr,
  };
}

export function StartFields({ repository: { agents, git }, loop, pushes }: Props & { pushes?: boolean }): JSX.Element {
  const options = [
    ...(loop?.agent ? [{ value: '', label: `As in LOOP.md (${loop.agent})` }] : []),
    ...agents
      .filter(({ installed }, index) => installed || index < BEST_KNOWN)
      .map(({ name, installed }) => ({
        value: name,
        label: installed ? name : `${name} (not installed)`,
        disabled: !installed,
      })),
    { value: COMMAND, label: 'A shell command' },
  ];
  const [agent, setAgent] = useState(options.find((option) => !('disabled' in option && option.disabled))?.value);
  const places = [
    { value: 'worktree', label: 'A private copy, leaving this checkout alone' },
    { value: 'checkout', label: 'This checkout' },
    { value: 'include_dirty', label: 'This checkout, committing my changes first' },
  ];
  // A loop that has run goes on where it worked.
  const [where, setWhere] = useState<string>((loop?.worktree ?? git) ? 'worktree' : 'checkout');
  return (
    <>
      <div class="fields">
        <Choice label="Agent" name="agent" options={options} initial={agent} onChange={setAgent} />
        {git && <Choice label="Works in" name="where" options={places} initial={where} onChange={setWhere} />}
      </div>
      {where === 'worktree' && <Field label="Agents at once" name="workers" step={1} initial={loop?.workers ?? 1} />}
      {agent === COMMAND && (
        <Field
          label="Command"
          name="agent_cmd"
          hint="It gets the brief on stdin, and its stdout is its reply."
          code
          required
        />
      )}
      <PaceFields pace={loop?.pace} />
      <Tick name="sandbox" initial={loop?.sandbox}>
        Run the agent and the checks in a sandbox
      </Tick>
      {git && (
        <Tick name="pr" initial={pushes}>
          Push the branch with gh, and work on its pull request's checks and comments
        </Tick>
      )}
    </>
  );
}

/** `change` asks for another proposal, where any other start accepts the one that waits. */
export type StartKind = 'start' | 'change' | 'pull-request';

export function StartDialog({
  loop,
  repository,
  kind,
  onClose,
}: Required<Props> & { kind: StartKind; onClose(): void }): JSX.Element {
  const { project, proposal, proposed_cards } = loop;
  const yes = kind !== 'change' && proposal.length > 0;
  async function start(values: Values): Promise<object> {
    if (values.change && !loop.suggestions.includes(values.change))
      await call('POST', pathOf(project, 'suggest'), { text: values.change });
    return call('POST', pathOf(project, 'start'), {
      ...agentOf(values),
      ...placeOf(values),
      ...paceOf(values, loop.pace),
      yes,
    });
  }
  return (
    <Dialog title={kind === 'change' ? 'Ask for another proposal' : `Start ${project}`} onClose={onClose}>
      <Form
        submit={kind === 'change' ? 'Ask again' : yes ? 'Accept and start' : 'Start'}
        draft={`${kind} ${project}`}
        onSubmit={start}
        onDone={onClose}
      >
        {kind === 'change' && <Field label="What should change?" name="change" rows={4} required focus />}
        {yes && (
          <pre
            data-label={`You accept ${proposed_cards.length > 0 ? `a plan of ${count(proposed_cards.length, 'card')}, and ` : ''}these criteria`}
          >
            {proposal.map(({ command }) => command).join('\n')}
          </pre>
        )}
        <StartFields repository={repository} loop={loop} pushes={kind === 'pull-request'} />
      </Form>
    </Dialog>
  );
}
