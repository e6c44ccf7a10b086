import { type Heading, type Line, textOf } from '../../../src/config/outline.ts';
import { stateOf } from '../task.ts';
import type { Item, Reading } from './items.ts';
import { inOrder, namedDependencies } from './items.ts';
import { priorityOf, titleOf } from './sections.ts';

const NUMBER = '\\d+(?:\\.\\d+)*[a-z]?';
const AFTER_ID = '(?:[\\]:.)]+\\s*|\\s+[-–—]\\s+)';
const WITH_WORD = new RegExp(
  `^(?:task|(?:user )?story|iteration|step) #?((?:[A-Z]+-?)?${NUMBER})(?:${AFTER_ID}|\\s+|$)(.*)`,
  'i',
);
const STORY = new RegExp(`^\\[?((?:US|T|TASK|STORY)-?${NUMBER})(?:${AFTER_ID}|\\s+)(.+)`, 'i');
const OTHER_ID = new RegExp(`^\\[?((?!N?FR-)[A-Z]{1,8}-${NUMBER})${AFTER_ID}(.+)`);
const STEP = /^(task|iteration|step) #?\d/i;
const TICK = /^(?:\[[ xX]\]|✅|~~)\s*|\s*(?:✅|~~|[([](?:done|completed?)[)\]])$/giu;
const STATUS = /^[-* ]*status[*: ]+\P{L}*(.*?)\W*$/imu;
const PRIORITY = /^[-* ]*priority[*: ]+(\w+)/im;

const bare = ({ words }: Line): string => words.replace(TICK, '');

/** A plan with a heading and an id for each task, as Ralph's PRD.md and ralphex have. A task's checkboxes are its steps. */
export function readStories(lines: Line[]): Reading | undefined {
  const title = titleOf(lines);
  const all = lines.filter((line) => line.kind === 'heading' && line.under.at(-1) !== title);
  const pattern = [STORY, WITH_WORD, OTHER_ID].find((each) => all.some((line) => each.test(bare(line))));
  if (!pattern) return undefined;
  const headings = all.filter((line) => pattern.test(bare(line)));
  const sections = new Map(headings.map((line) => [line.under.at(-1), [] as Line[]]));
  const ownerOf = (under: Heading[]): Heading | undefined => under.findLast((heading) => sections.has(heading));
  const rest: Line[] = [];
  for (const line of lines) (sections.get(ownerOf(line.under)) ?? rest).push(line);
  const tasks = new Map<Heading | undefined, Item>();
  for (const line of headings) {
    const own = sections.get(line.under.at(-1))?.slice(1) ?? [];
    const [, id, words] = pattern.exec(bare(line)) ?? [];
    const body = textOf(own);
    const boxes = own.filter(({ box }) => box);
    const isMarked = bare(line) !== line.words && !line.words.startsWith('[ ]');
    const isTicked = boxes.length > 0 && boxes.every(({ box }) => box === 'ticked');
    const state = isMarked || isTicked ? 'done' : stateOf(STATUS.exec(body)?.[1]);
    // Its heading and its boxes disagree.
    if (state === 'done') rest.push(...boxes.filter(({ box }) => box === 'open'));
    tasks.set(line.under.at(-1), {
      line: { ...line, under: line.under.slice(0, -1) },
      id,
      title: words || line.words,
      body,
      state,
      priority: PRIORITY.exec(body)?.[1] ?? priorityOf(line),
      parent: tasks.get(ownerOf(line.under.slice(0, -1))),
      after: [],
    });
  }
  const items = [...tasks.values()];
  const steps = items.filter(({ line }) => STEP.test(bare(line)));
  // A plan that names its dependencies has said what its order is.
  if (!items.some(({ body }) => namedDependencies(body).length > 0))
    for (const parent of new Set(steps.map((step) => step.parent)))
      inOrder(steps.flatMap((step) => (step.parent === parent ? [[step]] : [])));
  return { format: 'a heading for each task', tasks: items, rest, hasGroups: true };
}
