import type { Heading, Line } from '../../../src/config/outline.ts';
import type { Task } from '../task.ts';

const NOT_ALWAYS_WORK = [
  'non[- ]?goals?|out[- ]of[- ]scope|not (?:in scope|doing|planned)|won.?t (?:do|fix)|notes?|legend|format|questions|risks?',
  'references?|links|resources|context|background|overview|summary|introduction|goals?|objectives?|method|approach|rules',
  'success (?:criteria|metrics)|acceptance(?: criteria)?|definition of done|constraints|assumptions|considerations|decisions',
  'dependencies|learnings|post-completion|progress tracking|done|completed?|finished|shipped',
  'optional|later|someday|icebox|deferred|nice[- ]to[- ]haves?|future(?: \\w+)?',
].join('|');

/** A heading that says one of those and no more, apart from a number, a word of introduction and a remark at its end. */
const ASIDE = new RegExp(
  `^\\P{L}*(?:(?:key|open|technical|design|implementation|general|additional) )?(?:${NOT_ALWAYS_WORK})(?:\\P{L}*$| *[(:/&,—–-]| and )`,
  'iu',
);

const PHASE = /^(phase|milestone|stage|sprint) \w*\d/i;

/** The first heading of a file is its title, and says nothing of what is under it. */
export function titleOf(lines: Line[]): Heading | undefined {
  const [first, ...others] = lines.filter(({ kind }) => kind === 'heading').map(({ under }) => under.at(-1) as Heading);
  return first?.depth === 1 && others.every(({ depth }) => depth > 1) ? first : undefined;
}

export function sectionsOf({ under }: Line, title: Heading | undefined): Heading[] {
  return under.filter((heading) => heading !== title);
}

/**
 * It stands under notes, goals, optional work or the like. A heading never decides that an open box is no work, since
 * Notes may be a feature: such a file goes to the planner.
 */
export function isAside(line: Line, title: Heading | undefined): boolean {
  return sectionsOf(line, title).some(({ words }) => ASIDE.test(words));
}

export function phaseOf({ under }: Line): Heading | undefined {
  return under.find(({ words }) => PHASE.test(words));
}

export function priorityOf({ under }: Line): Task['priority'] {
  const names = under.map(({ words }) => words).join('\n');
  return /\b(critical|high|medium|low)(?=[- ]priority)|(?<=priority:? )(critical|high|medium|low)/i.exec(names)?.[0];
}
