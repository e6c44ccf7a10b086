import type { JSX } from 'preact';
import type { RepositoryView } from '../../server/loops.ts';
import { call, pathOf } from '../api.ts';
import { report } from '../parts/action.tsx';
import { Field, Form, type Values } from '../parts/form.tsx';
import { linkTo } from '../route.ts';
import { paceOf } from './pace.tsx';
import { agentOf, placeOf, StartFields } from './start.tsx';

async function create(values: Values): Promise<undefined> {
  const { goal, dod, other: later } = values;
  const { project, created, warnings } = await call<{ project: string; created: boolean; warnings: string[] }>(
    'POST',
    '/loops',
    {
      ...{ goal, project: values.project, sandbox: !!values.sandbox || undefined, ...agentOf(values) },
      dod: dod?.split('\n').filter((line) => line.trim()),
    },
  );
  if (!created)
    throw new Error(
      `The loop ${project} has this goal already, and was left as it is. Open it and press Edit, or give this one another name.`,
    );
  // From here on the loop is there, so a refusal to start belongs on its own page.
  await report(async () => {
    await call('POST', pathOf(project, 'revise'), paceOf(values));
    if (!later) await call('POST', pathOf(project, 'start'), { ...agentOf(values), ...placeOf(values) });
    return { message: warnings.join(' ') };
  });
  location.hash = linkTo(project);
}

export function NewGoal({ repository, first }: { repository: RepositoryView; first: boolean }): JSX.Element {
  return (
    <div class="new-goal">
      <h1>{first ? `Set a first goal for ${repository.name}` : 'Set a new goal'}</h1>
      <p class="muted">
        An agent works toward it one small step at a time, until your checks pass.{' '}
        {repository.git
          ? 'Good steps are committed on a branch of their own; the others are saved and undone.'
          : 'This folder is not in git, so steps are neither committed nor undone.'}
      </p>
      <div class="panel">
        <Form submit="Start" other="Save, and start later" onSubmit={create}>
          <Field label="Goal" name="goal" rows={3} placeholder="Get the test suite green" required />
          <Field
            label="Definition of Done"
            name="dod"
            rows={2}
            placeholder="npm test"
            hint="A shell command a line; all must exit 0. Left empty, the agent proposes a plan and criteria for you to accept, unless the goal is only that the tests pass."
            code
          />
          <Field label="Name" name="project" placeholder="Made from the goal" />
          <StartFields repository={repository} />
        </Form>
      </div>
    </div>
  );
}
