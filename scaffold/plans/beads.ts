import { z } from 'zod/mini';
import { ID, isRecord, maybe, PROSE, parseEach, TITLE } from './json.ts';
import { paragraphs, stateOf, type Task, type TaskList } from './task.ts';

const ISSUE = z.object({
  id: ID,
  title: TITLE,
  description: PROSE,
  design: PROSE,
  acceptance_criteria: PROSE,
  notes: PROSE,
  status: maybe(z.string()),
  priority: maybe(z.number()),
  issue_type: maybe(z.string()),
  is_template: maybe(z.boolean()),
  created_at: maybe(z.string()),
  dependencies: maybe(z.array(z.object({ depends_on_id: maybe(ID), type: maybe(z.string()) }))),
});
type Issue = z.output<typeof ISSUE>;

const PRIORITIES = ['critical', 'high', 'medium', 'low', 'low'];
/** Beads keeps its own machinery in the same file. */
const NO_WORK = /^(message|event|agent|role|gate|molecule|merge-request)$/;

function linked({ dependencies = [] }: Issue, wanted: string): string[] {
  return dependencies.flatMap(({ depends_on_id, type = 'blocks' }) => (type === wanted && depends_on_id) || []);
}

function toTask(issue: Issue): Task {
  const { id, title, description, design, acceptance_criteria, notes, status, priority = 2 } = issue;
  const after = linked(issue, 'blocks');
  return {
    id,
    title,
    body: paragraphs(
      ['', description],
      ['Design', design],
      ['Acceptance criteria', acceptance_criteria],
      ['Notes', notes],
    ),
    // With no issue to wait for, it is blocked by something that no agent can do.
    state: status === 'blocked' && after.length === 0 ? 'later' : stateOf(status),
    priority: PRIORITIES[priority],
    after,
  };
}

/** The issues.jsonl of beads. Its lines are sorted by id, which is a hash, so the oldest issue goes first. */
export function readBeads(json: unknown): TaskList | undefined {
  const records = [json].flat().filter((line) => !isRecord(line) || (line._type ?? 'issue') === 'issue');
  if (
    !records.some(
      (line) => isRecord(line) && ('issue_type' in line || (typeof line.priority === 'number' && 'status' in line)),
    )
  )
    return undefined;
  const age = ({ created_at = '' }: Issue): number => Date.parse(created_at) || 0;
  const issues = parseEach(ISSUE, records, 'issue')
    .filter(({ issue_type = '', is_template }) => !is_template && !NO_WORK.test(issue_type))
    .sort((a, b) => age(a) - age(b));
  const tasks = new Map(issues.map((issue) => [issue.id, toTask(issue)]));
  for (const issue of issues)
    Object.assign(tasks.get(issue.id) ?? {}, { parent: tasks.get(linked(issue, 'parent-child')[0] ?? '') });
  return { format: 'beads', tasks: [...tasks.values()], context: '', hasGroups: true };
}
