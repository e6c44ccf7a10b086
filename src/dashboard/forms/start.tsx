import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { LoopView, RepositoryView } from '../../server/loop-view.ts';
import { call, pathOf } from '../api.ts';
import { Dialog } from '../parts/dialog.tsx';
import { Choice, Field, Form, Tick, type Values } from '../parts/form.tsx';
import { proposalLines } from '../words.ts';

const COMMAND = 'command';

interface Props {
  repository: RepositoryView;
  loop?: LoopView;
}

export function agentOf({ agent, agent_cmd }: Values): object {
  return agent === COMMAND ? { agent_cmd } : { agent };
}

export function paceOf({ max_cycles, hours, max_cost, copilot }: Values): object {
  return {
    max_cycles: max_cycles && Number(max_cycles),
    max_runtime_secs: hours && Math.round(Number(hours) * 3600),
    max_cost: max_cost && Number(max_cost),
    mode: copilot && 'copilot',
  };
}

export function placeOf({ where }: Values): object {
  return where ? { [where]: true } : {};
}

export function StartFields({ repository: { agents, git }, loop }: Props): JSX.Element {
  const options = [
    ...(loop?.agent ? [{ value: '', label: `As in LOOP.md (${loop.agent})` }] : []),
    ...agents.map(({ name, installed }) => ({
      value: name,
      label: installed ? name : `${name} (not installed)`,
      disabled: !installed,
    })),
    { value: COMMAND, label: 'A shell command' },
  ];
  const [agent, setAgent] = useState(options.find((option) => !('disabled' in option && option.disabled))?.value);
  const places = [
    { value: '', label: 'This checkout' },
    { value: 'worktree', label: 'A worktree, leaving the checkout alone' },
    { value: 'include_dirty', label: 'This checkout, committing my changes first' },
  ];
  const bound = (value: number | undefined): string => (value ? `${+value.toFixed(2)}` : 'No bound');
  const pace = loop?.pace;
  return (
    <>
      <div class="fields">
        <Choice label="Agent" name="agent" options={options} initial={agent} onChange={setAgent} />
        {git && <Choice label="Works in" name="where" options={places} />}
      </div>
      {agent === COMMAND && (
        <Field
          label="Command"
          name="agent_cmd"
          hint="It gets the brief on stdin, and its stdout is its reply."
          code
          required
        />
      )}
      <div class="fields">
        <Field label="Cycles, at most" name="max_cycles" step={1} placeholder={bound(pace?.max_cycles)} />
        <Field
          label="Hours, at most"
          name="hours"
          step={0.01}
          placeholder={bound(pace && pace.max_runtime_secs / 3600)}
        />
        <Field label="Dollars, at most" name="max_cost" step={0.01} placeholder={bound(pace?.max_cost)} />
      </div>
      {pace?.mode !== 'copilot' && <Tick name="copilot">Wait for me after each kept step</Tick>}
    </>
  );
}

export function StartDialog({ loop, repository, onClose }: Required<Props> & { onClose(): void }): JSX.Element {
  const { project } = loop;
  const proposal = proposalLines(loop);
  const yes = proposal.length > 0;
  const start = (values: Values): Promise<object> =>
    call('POST', pathOf(project, 'start'), { ...agentOf(values), ...placeOf(values), ...paceOf(values), yes });
  return (
    <Dialog title={`Start ${project}`} onClose={onClose}>
      <Form submit={yes ? 'Accept and start' : 'Start'} onSubmit={start} onDone={onClose}>
        {yes && <pre data-label="Proposed Definition of Done">{proposal.join('\n')}</pre>}
        <StartFields repository={repository} loop={loop} />
      </Form>
    </Dialog>
  );
}
