import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { RepositoryView } from '../../server/loops.ts';
import { call, pathOf, useFetched } from '../api.ts';
import { report } from '../parts/action.tsx';
import { Choice, Field, Tick } from '../parts/fields.tsx';
import { Form, type Values } from '../parts/form.tsx';
import { linkTo } from '../route.ts';
import { paceOf } from './pace.tsx';
import { agentOf, placeOf, StartFields } from './start.tsx';

async function create(values: Values): Promise<undefined> {
  const { goal, plan, dod, score, other: later } = values;
  if (!goal && !plan) throw new Error('Fill in "Goal", or choose a plan.');
  const { workers, worktree } = placeOf(values);
  const { project, created, warnings } = await call<{ project: string; created: boolean; warnings: string[] }>(
    'POST',
    '/loops',
    {
      ...{ goal, project: values.project, sandbox: !!values.sandbox || undefined, ...agentOf(values) },
      ...{ plan, goal_is_plan: !plan && !!values.goal_is_plan, workers, worktree },
      ...(score && { score, better: values.better, score_goal: values.score_goal }),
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

/** It has a heading or a checkbox, or is JSON. */
const MAY_BE_PLAN = /^#{1,6} |^\s*[-*+] \[[ xX]\]|^\s*\{/m;

const DIRECTIONS = [
  { value: 'lower', label: 'Lower' },
  { value: 'higher', label: 'Higher' },
];

function ScoreFields(): JSX.Element {
  const [hasScore, setHasScore] = useState(false);
  return (
    <>
      <Field
        label="Score"
        name="score"
        placeholder="node bench.js"
        hint="For a goal such as a speed-up: a command that prints a number last. Optional."
        onValue={(score) => setHasScore(score.trim() !== '')}
        code
      />
      {hasScore && (
        <div class="fields">
          <Choice label="Better is" name="better" options={DIRECTIONS} />
          <Field label="Enough is" name="score_goal" placeholder="30%, or a score such as 120" />
        </div>
      )}
    </>
  );
}

export function NewGoal({ repository, first }: { repository: RepositoryView; first: boolean }): JSX.Element {
  const { data: plans } = useFetched<string[]>('/plans');
  const [mayBePlan, setMayBePlan] = useState(false);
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
        <Form submit="Start" other="Save, and start later" draft="new goal" onSubmit={create}>
          <Field
            label="Goal"
            name="goal"
            rows={mayBePlan ? 10 : 3}
            placeholder="A sentence such as “Add CSV export”, or paste a plan or a PRD"
            onValue={(goal) => setMayBePlan(MAY_BE_PLAN.test(goal))}
          />
          {mayBePlan && (
            <Tick name="goal_is_plan" initial>
              This is a plan or a PRD: make a card of each story or task
            </Tick>
          )}
          <Field
            label="Plan in the repository"
            name="plan"
            placeholder={plans?.[0] ?? 'docs/PRD.md'}
            hint="Each of its stories or tasks becomes a card. With one, the goal may be left empty."
            offers={plans}
            code
          />
          <Field
            label="Definition of Done"
            name="dod"
            rows={2}
            placeholder="npm test"
            hint="A shell command a line; all must exit 0. Left empty, the agent proposes a plan and criteria for you to accept, unless the goal is only that the tests pass."
            code
          />
          <ScoreFields />
          <Field label="Name" name="project" placeholder="Made from the goal" />
          <StartFields repository={repository} />
        </Form>
      </div>
    </div>
  );
}
