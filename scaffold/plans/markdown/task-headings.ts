import { stateOf, type Task, type TaskList } from '../task.ts';
import { type Heading, type Line, textOf } from './outline.ts';
import { isAboutWork, isBackground, progressOf, titleOf } from './sections.ts';

const NUMBER = '\\d+(?:\\.\\d+)*[a-z]?';
const AFTER_ID = '(?:[\\]:.)]+\\s*|\\s+[-–—]\\s+)';
const WITH_WORD = new RegExp(
  `^(?:task|(?:user )?story|iteration|step) #?((?:[A-Z]+-?)?${NUMBER})(?:${AFTER_ID}|\\s+|$)(.*)`,
  'i',
);
const STORY = new RegExp(`^\\[?((?:US|T|TASK|STORY)-?${NUMBER})(?:${AFTER_ID}|\\s+)(.+)`, 'i');
const OTHER_ID = new RegExp(`^\\[?((?!N?FR-)[A-Z]{1,8}-?${NUMBER})${AFTER_ID}(.+)`);
const NUMBERED = new RegExp(`^(?:(?:phase|milestone) )?(${NUMBER})(?:${AFTER_ID}|\\s+)(.+)`, 'i');
const TICK = /^(?:\[[ xX]\]|✅|~~)\s*|\s*(?:✅|~~|[([](?:done|completed?)[)\]])$/giu;
const STATUS = /^[-* ]*status[*: ]+\P{L}*(.*?)\W*$/imu;
const PRIORITY = /^[-* ]*priority[*: ]+(\w+)/im;

const bare = ({ words }: Line): string => words.replace(TICK, '');

/** The headings that are tasks, and the pattern of their id and title: the first rule that finds any. */
function taskHeadings(lines: Line[]): [Line[], RegExp] | undefined {
  const title = titleOf(lines);
  const headings = lines.filter((line) => line.kind === 'heading' && line.under.at(-1) !== title);
  const matching = (pattern: RegExp, among = headings): [Line[], RegExp] => [
    among.filter((line) => pattern.test(bare(line))),
    pattern,
  ];
  const foreground = headings.filter((line) => !isBackground(line, title));
  const inWork = foreground.filter((line) =>
    isAboutWork({ ...line, under: line.under.slice(0, -1).filter((above) => above !== title) }),
  );
  // Where there are checkboxes, a phase or a heading without an id only groups them.
  const hasBoxes = lines.some((line) => line.box && !isBackground(line, title));
  const loose = [matching(NUMBERED, foreground.filter(isAboutWork)), matching(/^()(.+)/, inWork)];
  const rules = [
    matching(STORY),
    matching(WITH_WORD, foreground),
    matching(OTHER_ID, foreground),
    matching(
      NUMBERED,
      inWork.filter(({ words }) => /^\d/.test(words)),
    ),
    ...(hasBoxes ? [] : loose),
  ];
  return rules.find(([found]) => found.length > 0);
}

/** A plan with a heading for each task, as Ralph's PRD.md and ralphex have. A task's checkboxes are its steps. */
export function readTaskHeadings(lines: Line[]): TaskList | undefined {
  const [headings, pattern] = taskHeadings(lines) ?? [];
  if (!headings || !pattern) return undefined;
  const title = titleOf(lines);
  const sections = new Map(headings.map((line) => [line.under.at(-1), [] as Line[]]));
  const ownerOf = (under: Heading[]): Heading | undefined => under.findLast((heading) => sections.has(heading));
  const rest: Line[] = [];
  for (const line of lines) (sections.get(ownerOf(line.under)) ?? rest).push(line);
  const tasks = new Map<Heading | undefined, Task>();
  for (const line of headings) {
    const own = sections.get(line.under.at(-1))?.slice(1) ?? [];
    const [, id, words] = pattern.exec(bare(line)) ?? [];
    const body = textOf(own);
    const boxes = own.filter(({ box }) => box);
    const isTicked =
      (bare(line) !== line.words && !line.words.startsWith('[ ]')) ||
      (boxes.length > 0 && boxes.every(({ box }) => box === 'ticked'));
    const { state, priority } = progressOf({ ...line, under: line.under.slice(0, -1) }, title);
    tasks.set(line.under.at(-1), {
      id: id || undefined,
      title: words || line.words,
      body,
      state: isTicked ? 'done' : state === 'open' ? stateOf(STATUS.exec(body)?.[1]) : state,
      priority: PRIORITY.exec(body)?.[1] ?? priority,
      parent: tasks.get(ownerOf(line.under.slice(0, -1))),
      after: [],
    });
  }
  return { format: 'a heading for each task', tasks: [...tasks.values()], context: textOf(rest), hasGroups: true };
}
