import { basename, dirname, relative, resolve } from 'node:path';
import { MAX_BYTES } from '../src/config/documents.ts';
import { contextFile } from '../src/config/notes.ts';
import { findLoops, realPath } from '../src/state/locate.ts';
import type { LoopPlace } from '../src/state/paths.ts';
import { isInside } from '../src/state/paths.ts';
import { Refusal } from '../src/system/errors.ts';
import { statIfPresent } from '../src/system/files.ts';
import { phrase } from '../src/system/templates.ts';
import { codeSpan, listSome, plain, readPersonsText } from '../src/system/text.ts';
import { projectNameFor } from './name.ts';
import type { Workplace } from './place.ts';
import { readPastedPlan, readPlan } from './plans/read.ts';
import type { TaskList } from './plans/task.ts';

export interface PlanFile {
  /** From the top of the project, where it lies inside. */
  name: string;
  path: string;
  list: TaskList;
  /** It is the goal's own text, which every brief has anyway. */
  isPasted?: true;
}

const SPECS = ['requirements.md', 'design.md', 'spec.md', 'plan.md', 'data-model.md'];

export function readPlanFile(given: string, { cwd, root }: Workplace, takesBareLines: boolean): PlanFile {
  const path = resolve(cwd, given);
  const list = readPlan(path, takesBareLines);
  const real = realPath(path);
  return { path, list, name: isInside(root, real) ? relative(root, real) || '.' : real };
}

/** Undefined where its shape is unknown: it is then a goal like any other, which the agent plans. */
export function pastedPlan(goal: string): PlanFile | undefined {
  const list = readPastedPlan(goal);
  return list.needsPlanner ? undefined : { name: 'GOAL.md', path: '', list, isPasted: true };
}

export function readGoalFile(given: string, { cwd }: Workplace): string {
  const path = resolve(cwd, given);
  if (!statIfPresent(path))
    throw new Refusal(`${path} is not there. Give --goal-file the file that has the goal's text.`);
  const text = readPersonsText(path, MAX_BYTES['GOAL.md']);
  if (text.includes('\0') || !text.trim()) throw new Refusal(`${path} has no text. Say in it what should be true.`);
  return plain(text);
}

const LONGEST_PLAIN_GOAL = 200;
const ABOUT_CHECKS = /^(checks?|ci)$/;
const ABOUT_TESTS = /^(tests?|specs?|suites?|testsuite)$/;
const MUST_PASS = /^(green|pass|passes|passing|fix|repair|succeed)$/;
const SAYS_NO_MORE = new Set(
  `get make keep turn ensure please all every any of the our my this these a and so that they it them to go be is are should must
  again now back failing failed broken red remaining existing whole full unit integration in repo repository project`.split(
    /\s+/,
  ),
);

/** Whether the goal says only that the tests, or all the checks, should pass. One word more, and it has to be planned. */
export function whatMustPass(goal: string): 'tests' | 'checks' | undefined {
  if (goal.length > LONGEST_PLAIN_GOAL) return undefined;
  const words = goal.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const rest = words.filter((word) => !SAYS_NO_MORE.has(word) && !MUST_PASS.test(word));
  const isAll = rest.length > 0 && rest.every((word) => ABOUT_TESTS.test(word) || ABOUT_CHECKS.test(word));
  if (!isAll || !words.some((word) => MUST_PASS.test(word))) return undefined;
  return rest.some((word) => ABOUT_CHECKS.test(word)) ? 'checks' : 'tests';
}

/** Made from the file's name alone, so that an edited plan is still the same goal. */
export function goalOfPlan({ name }: PlanFile): string {
  return `Finish every task of the plan in ${name}.`;
}

export function projectOfPlan({ path }: PlanFile): string {
  const file = basename(path).replace(/(?<=.)\.\w+$/, '');
  const isUsual = /^(tasks|issues)$/i.test(file);
  return projectNameFor(isUsual ? basename(dirname(path).replace(/\/tasks$/, '')) : file);
}

/** The loop that has read this plan before. */
export function loopOfPlan({ name }: PlanFile, cwd: string): LoopPlace | undefined {
  return findLoops(cwd).find(({ anchor }) => statIfPresent(resolve(anchor, contextFile(name))));
}

/** What every brief says of the plan, besides the card. */
export function contextOf({ name, path, list }: PlanFile): string {
  const isFolder = statIfPresent(path)?.isDirectory();
  const beside = /^(Kiro|spec-kit)$/.test(list.format)
    ? SPECS.filter((file) => statIfPresent(resolve(isFolder ? path : dirname(path), file)))
    : [];
  const values = { name: codeSpan(name), beside: listSome(beside, 5) };
  return `${[phrase('plan.context', values), list.context].filter(Boolean).join('\n\n')}\n`;
}
