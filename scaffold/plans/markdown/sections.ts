import type { Task } from '../task.ts';
import type { Heading, Line } from './outline.ts';

/** A heading that says this and no more, apart from a number, a word of introduction and a remark at its end. */
const named = (names: string): RegExp =>
  new RegExp(
    `^\\P{L}*(?:(?:key|open|technical|design|implementation|general|additional) )?(?:${names})(?:\\P{L}*$| *[(:/&,—–-]| and )`,
    'iu',
  );

const NO_WORK = named(
  [
    'non[- ]?goals?|out[- ]of[- ]scope|not (?:in scope|doing|planned)|won.?t (?:do|fix)|notes?|legend|format|questions|risks?',
    'references?|links|resources|context|background|overview|summary|introduction|goals?|objectives?|method|approach|rules',
    'success (?:criteria|metrics)|acceptance(?: criteria)?|definition of done|constraints|assumptions|considerations|decisions',
    'dependencies|learnings|post-completion|progress tracking',
  ].join('|'),
);
const REFUSED = named(
  'non[- ]?goals?|out[- ]of[- ]scope|not (?:in scope|doing|planned)|won.?t (?:do|fix)|legend|questions',
);
const FINISHED = named('done|completed?|finished|shipped');
const PUT_OFF = named('optional|later|someday|icebox|deferred|nice[- ]to[- ]haves?|future(?: \\w+)?');
const WORK =
  /\b(work|tasks?|to[- ]?dos?|steps|next|backlog|phase|milestone|priority|stories|in progress|action items|bugs|fixes)\b|\bplan$/i;

/** The first heading of a file is its title, and says nothing of what is under it. */
const sectionsOf = ({ under }: Line, title: Heading | undefined): Heading[] =>
  under.filter((heading) => heading !== title);

export function titleOf(lines: Line[]): Heading | undefined {
  const [first, ...others] = lines.filter(({ kind }) => kind === 'heading').map(({ under }) => under.at(-1) as Heading);
  return first?.depth === 1 && others.every(({ depth }) => depth > 1) ? first : undefined;
}

export function isAboutWork({ under }: Line): boolean {
  return under.some(({ words }) => WORK.test(words));
}

/** Notes, goals and the like, unless a heading further in speaks of work. */
export function isBackground(line: Line, title: Heading | undefined): boolean {
  return NO_WORK.test(
    sectionsOf(line, title).findLast(({ words }) => NO_WORK.test(words) || WORK.test(words))?.words ?? '',
  );
}

export function isRefused(line: Line, title: Heading | undefined): boolean {
  return sectionsOf(line, title).some(({ words }) => REFUSED.test(words));
}

/** What the headings above a task say of it. */
export function progressOf(line: Line, title: Heading | undefined): Pick<Task, 'state' | 'priority'> {
  const names = sectionsOf(line, title).map(({ words }) => words);
  const isUnder = (pattern: RegExp): boolean => names.some((words) => pattern.test(words));
  const isDone = line.box ? line.box === 'ticked' : isUnder(FINISHED) || /^~~.*~~$/.test(line.words);
  return {
    state: isDone ? 'done' : line.isOptional || isUnder(PUT_OFF) ? 'later' : 'open',
    priority: /\b(critical|high|medium|low)(?=[- ]priority)|(?<=priority:? )(critical|high|medium|low)/i.exec(
      names.join('\n'),
    )?.[0],
  };
}
