import { z } from 'zod/mini';
import { goalProse } from '../../src/config/prose.ts';
import { Refusal } from '../../src/system/errors.ts';
import { readFrontMatter } from '../../src/system/front-matter.ts';
import { maybe, TITLE } from './json.ts';
import { stateOf, type Task, type TaskList } from './task.ts';

const FIELDS = z.object({
  id: TITLE,
  title: TITLE,
  status: z.string(),
  priority: maybe(z.string()),
  ordinal: maybe(z.string()),
  parent_task_id: maybe(z.string()),
  dependencies: z.catch(z.array(z.string()), []),
});

export interface TaskFile {
  name: string;
  text: string;
  /** It lies in completed/. */
  isFinished?: boolean;
}

function parseFile({ name, text, isFinished }: TaskFile): (z.output<typeof FIELDS> & { task: Task }) | undefined {
  // Backlog.md writes `assignee: @name` without quotes, which is not YAML.
  const read = readFrontMatter(text.replace(/^(assignee|reporter):.*@.*$/gm, ''));
  const keys = 'yaml' in read ? (read.yaml.match(/^(id|title|status):/gm) ?? []) : [];
  if ('fault' in read || keys.length < 3) return undefined;
  const fields = read.document.errors.length > 0 ? undefined : FIELDS.safeParse(read.document.toJS()).data;
  if (!fields && isFinished) return undefined;
  if (!fields)
    throw new Refusal(`the front matter of ${name} cannot be read. Give it an id, a title and a status, in YAML.`);
  const { id, title, status, priority, dependencies } = fields;
  const body = goalProse(read.body)
    .replace(/\n{3,}/g, '\n\n')
    .replace(/^## Description\s+/, '');
  return {
    ...fields,
    task: { id, title, body, priority, state: isFinished ? 'done' : stateOf(status), after: dependencies },
  };
}

/** The task files of Backlog.md, in the order of its board. A project that renamed its prefix still refers to `task-7`. */
export function readBacklogMd(files: TaskFile[]): TaskList | undefined {
  const read = files.flatMap((file) => parseFile(file) ?? []);
  if (read.length === 0) return undefined;
  const rank = (ordinal: string | undefined): number => Number(ordinal) || Number.MAX_SAFE_INTEGER;
  read.sort((a, b) => rank(a.ordinal) - rank(b.ordinal) || a.id.localeCompare(b.id, 'en', { numeric: true }));
  const numberOf = (id = ''): string => id.replace(/^\D*0*/, '');
  const byNumber = new Map(read.map(({ id, task }) => [numberOf(id), task]));
  for (const { task, parent_task_id } of read) {
    task.parent = byNumber.get(numberOf(parent_task_id));
    task.after = task.after.map((id) => byNumber.get(numberOf(id))?.id ?? id);
  }
  return { format: 'Backlog.md', tasks: read.map(({ task }) => task), context: '', hasGroups: true };
}
