import { z } from 'zod/mini';
import { ID, isRecord, maybe, PROSE, parseEach, TITLE } from './json.ts';
import { paragraphs, stateOf, type Task, type TaskList } from './task.ts';

const STORY = z.object({
  id: maybe(ID),
  title: TITLE,
  description: PROSE,
  acceptanceCriteria: PROSE,
  steps: PROSE,
  notes: PROSE,
  priority: maybe(ID),
  passes: maybe(z.boolean()),
  status: maybe(z.string()),
  dependsOn: maybe(z.array(ID)),
  dependencies: maybe(z.array(ID)),
});

const hasPasses = (value: unknown): boolean => Array.isArray(value) && isRecord(value[0]) && 'passes' in value[0];

/** Variants of the format give the list another key, or none, and a story a name or only a description. */
function withTitle(story: unknown): unknown {
  if (!isRecord(story)) return story;
  const acceptanceCriteria = story.acceptanceCriteria ?? story.acceptance_criteria;
  const title = story.title ?? story.name;
  return title
    ? { ...story, title, acceptanceCriteria }
    : { ...story, title: story.description, description: '', acceptanceCriteria };
}

/** Ralph's prd.json. A priority is a rank from 1, so it gives the order. */
export function readRalph(json: unknown): TaskList | undefined {
  const top = isRecord(json) ? json : {};
  const list = top.userStories ?? [json, ...Object.values(top)].find(hasPasses);
  if (!Array.isArray(list)) return undefined;
  const rank = ({ priority = '' }: { priority?: string | undefined }): number =>
    Number(/\d+/.exec(priority)?.[0] ?? 1e9);
  const tasks = parseEach(STORY, list.map(withTitle), 'story')
    .sort((a, b) => rank(a) - rank(b))
    .map(
      (story): Task => ({
        id: story.id,
        title: story.title,
        body: paragraphs(
          ['', story.description],
          ['Acceptance criteria', story.acceptanceCriteria],
          ['Steps', story.steps],
          ['Notes', story.notes],
        ),
        state: story.passes ? 'done' : stateOf(story.passes === false ? '' : story.status),
        priority: story.priority,
        after: story.dependsOn ?? story.dependencies ?? [],
      }),
    );
  const about = Object.entries(top)
    .filter(([key, value]) => value !== list && key !== 'branchName')
    .map(([key, value]): Parameters<typeof paragraphs>[number] => [
      key,
      PROSE.safeParse(value).data ?? JSON.stringify(value ?? undefined),
    ]);
  return { format: "Ralph's prd.json", tasks, context: paragraphs(...about) };
}
