import { dirname, join } from 'node:path';
import { z } from 'zod/mini';
import { readCache } from '../../src/system/files.ts';
import { listSome } from '../../src/system/text.ts';
import { ID, isRecord, maybe, PROSE, parseEach, TITLE } from './json.ts';
import { paragraphs, stateOf, type Task, type TaskList } from './task.ts';

const FIELDS = {
  id: ID,
  title: TITLE,
  description: PROSE,
  details: PROSE,
  testStrategy: PROSE,
  acceptanceCriteria: PROSE,
  priority: maybe(ID),
  status: maybe(z.string()),
  dependencies: maybe(z.array(ID)),
};
const SUBTASK = z.object(FIELDS);
const TASK = z.object({ ...FIELDS, subtasks: maybe(z.array(SUBTASK)) });
const TAG = z.object({
  tasks: z.array(z.unknown()),
  metadata: z.catch(maybe(z.object({ description: PROSE })), undefined),
});

function toTask(fields: z.output<typeof SUBTASK>): Task {
  const {
    id,
    title,
    description,
    details,
    acceptanceCriteria,
    testStrategy,
    priority,
    status,
    dependencies = [],
  } = fields;
  const body = paragraphs(
    ['', description],
    ['Details', details],
    ['Acceptance criteria', acceptanceCriteria],
    ['Test strategy', testStrategy],
  );
  return { id, title, body, priority, state: stateOf(status), after: dependencies };
}

/** A subtask's id restarts at 1, and a bare id among its dependencies is a sibling's where there is one. */
function withSubtasks(fields: z.output<typeof TASK>): Task[] {
  const parent = toTask(fields);
  const { subtasks = [] } = fields;
  const inFull = (id: string): string =>
    subtasks.some((own) => own.id === id) && !id.includes('.') ? `${parent.id}.${id}` : id;
  const parts = subtasks.map(toTask).map((part) => ({
    ...part,
    id: inFull(part.id ?? ''),
    parent,
    state: parent.state === 'open' ? part.state : parent.state,
    after: part.after.map(inFull),
  }));
  return [parent, ...parts];
}

/** Task Master's tasks.json: the tag that is current in the state.json above it, or an older file with no tags. */
export function readTaskMaster(json: unknown, path: string): TaskList | undefined {
  if (!isRecord(json)) return undefined;
  const entries = Object.entries(Array.isArray(json.tasks) ? { master: json } : json);
  const tags = new Map(
    entries.flatMap(([name, value]) =>
      TAG.safeParse(value).data?.tasks.some(isRecord) ? [[name, TAG.parse(value)]] : [],
    ),
  );
  const current = readCache<{ currentTag?: string }>(join(dirname(path), '..', 'state.json'))?.currentTag;
  const name = [current, 'master', ...tags.keys()].find((each) => tags.has(each ?? '')) ?? '';
  const tag = tags.get(name);
  if (!tag?.tasks.some((task) => isRecord(task) && 'id' in task)) return undefined;
  const others = [...tags.keys()].filter((each) => each !== name);
  return {
    format: 'Task Master',
    tasks: parseEach(TASK, tag.tasks, 'task').flatMap(withSubtasks),
    context: paragraphs(['', tag.metadata?.description]),
    notes:
      others.length > 0
        ? [`The tag ${name} was read, not ${listSome(others)}. To change that: task-master use-tag NAME`]
        : [],
    hasGroups: true,
  };
}
