import { join, resolve } from 'node:path';
import { Board } from '../board-adapter/index.ts';
import { registerLoop, restoreAnchor, verifyMayRewrite } from '../src/app/register.ts';
import { DRAINED, DRAINED_LABEL, isBoardDrained } from '../src/cards/kinds.ts';
import { noteBoardEdits } from '../src/cards/outside-edits.ts';
import { Project } from '../src/checks/detect/project.ts';
import { type Documents, findFile, MAX_BYTES, parseDocuments, readDocuments } from '../src/config/documents.ts';
import { addCriteria } from '../src/config/edit.ts';
import { contextFile } from '../src/config/notes.ts';
import { openBoxesIn } from '../src/config/outline.ts';
import type { FrozenSettings } from '../src/config/settings.ts';
import type { Loop } from '../src/loop/loop.ts';
import { openLoop, writeAnchorFile } from '../src/loop/loop.ts';
import { hideAnchor } from '../src/state/hide.ts';
import { findLoops } from '../src/state/locate.ts';
import { isInside, LEDGER_FILE } from '../src/state/paths.ts';
import { Refusal } from '../src/system/errors.ts';
import { readIfPresent, statIfPresent, writeAtomic } from '../src/system/files.ts';
import { shortHash } from '../src/system/hash.ts';
import { maskSecrets } from '../src/system/secrets.ts';
import { shellWord } from '../src/system/text.ts';
import { backUp, holdsLoop, ownProject, readExisting } from './existing.ts';
import { verifyFlags } from './flags.ts';
import { copyState, readForeignLoop } from './from/index.ts';
import type { PlanFile } from './inputs.ts';
import { contextOf, goalOfPlan, loopOfPlan, pastedPlan, projectOfPlan, readGoalFile, readPlanFile } from './inputs.ts';
import { limitsOf } from './limits.ts';
import { projectNameFor, verifyProjectName } from './name.ts';
import type { ScaffoldOptions, ScaffoldResult } from './options.ts';
import { anchorFor, workplaceOf } from './place.ts';
import { planLoop } from './plan.ts';
import type { Imported } from './plans/import.ts';
import { importPlan } from './plans/import.ts';
import { type AnchorTexts, renderAnchor } from './render.ts';

export type { GoalOptions, ScaffoldOptions, ScaffoldResult } from './options.ts';
export { scaffoldJson, scaffoldLines } from './summary.ts';

const OUTSIDE_GIT = 'This is not a git repository, so the loop can neither commit nor undo a step.';

const hasNoWork = ({ list }: PlanFile): boolean =>
  !list.needsPlanner && list.tasks.every(({ state }) => state !== 'open');

function flagWarnings({ allowTestEdits }: ScaffoldOptions, frozen: FrozenSettings, files: PlanFile[]): string[] {
  const warnings = files.filter(hasNoWork).map(({ name }) => `${name} has no open item.`);
  if (allowTestEdits && !frozen.settings.tests) warnings.push('--allow-test-edits needs a test command. Add --tests.');
  return warnings;
}

function parseTexts(anchor: string, texts: AnchorTexts): Documents {
  for (const name of ['GOAL.md', 'LOOP.md'] as const) {
    if (Buffer.byteLength(texts[name]) <= MAX_BYTES[name]) continue;
    throw new Refusal(
      `${name} would be over the limit of ${MAX_BYTES[name] >> 20} MB. Point to a file from it instead.`,
    );
  }
  return parseDocuments(
    { path: join(anchor, 'GOAL.md'), text: texts['GOAL.md'] },
    { path: join(anchor, 'LOOP.md'), text: texts['LOOP.md'] },
  );
}

/** Has the next cycle plan from this text, unless one has done so already. `plan` is the file, where it is not the goal's own text. */
function askForPlan({ ledger }: Loop, plan: string | undefined, text: string): void {
  const hash = shortHash(text);
  const last = ledger.history().findLast((entry) => entry.type === 'plan-wanted' && entry.plan === plan);
  if (last?.type !== 'plan-wanted' || last.hash !== hash)
    ledger.append({ type: 'plan-wanted', plan, hash, boxes: openBoxesIn(text) });
}

/** With `isGoal`, a loop that was there already gains the criterion that its cards are finished. */
function addPlan(anchor: string, file: PlanFile, isGoal: boolean): Imported {
  const loop = openLoop({ anchorDir: anchor });
  // Past the mirror, since an agent may be the caller: the cards are then looked over like any edit.
  const imported = importPlan({ ...loop, board: new Board(loop.board.dir) }, file.name, file.list);
  noteBoardEdits(loop);
  const [path, context] = [contextFile(file.name), maskSecrets(contextOf(file))];
  if (!file.isPasted && (isGoal || file.list.context) && readIfPresent(join(anchor, path)) !== context)
    writeAnchorFile(loop, path, context);
  if (file.list.needsPlanner) askForPlan(loop, file.name, file.list.context);
  else if (isGoal) {
    const cards = imported.cards.filter((id) => !loop.ledger.read().goalCards.includes(id));
    if (cards.length > 0) loop.ledger.append({ type: 'planned', cards });
    if (!readDocuments(anchor).frozen.criteria.some(({ command }) => isBoardDrained(command)))
      addCriteria(anchor, [{ command: DRAINED, label: DRAINED_LABEL }]);
  }
  return imported;
}

function isOnlyLoop(anchor: string, cwd: string): boolean {
  const [first, second] = findLoops(cwd);
  return first?.anchor === anchor && !second;
}

/** Writes the anchor of a loop. It asks nothing and runs no check, and writes nothing until all is known to be good. */
export async function scaffold(given: ScaffoldOptions): Promise<ScaffoldResult> {
  const place = workplaceOf(given.cwd);
  const { cwd, root } = place;
  if (given.project !== undefined) verifyProjectName(given.project);
  verifyFlags(given);
  const options = given.goalFile === undefined ? given : { ...given, goal: readGoalFile(given.goalFile, place) };
  const pasted = options.goalIsPlan ? pastedPlan(options.goal ?? '') : undefined;
  const planFile = options.plan === undefined ? pasted : readPlanFile(options.plan, place, false);
  const seeds = options.seedBacklog === undefined ? [] : [readPlanFile(options.seedBacklog, place, true)];
  const files = [...(planFile ? [planFile] : []), ...seeds];
  const foreign = options.from === undefined ? undefined : readForeignLoop(resolve(cwd, options.from), place);
  const plan = planLoop(options, place, {
    goal: planFile && goalOfPlan(planFile),
    hasTasks: planFile && !planFile.list.needsPlanner,
    ...foreign?.draft,
  });
  const byPlan = options.goal === undefined ? planFile : undefined;
  const earlier = byPlan && (options.project ?? options.anchorDir) === undefined ? loopOfPlan(byPlan, cwd) : undefined;
  const project =
    ownProject(options) ??
    options.project ??
    foreign?.project ??
    earlier?.project ??
    (byPlan ? projectOfPlan(byPlan) : projectNameFor(plan.goal));
  const anchor = earlier?.anchor ?? anchorFor(place, project, options.anchorDir);
  if (foreign && isInside(foreign.folder, anchor) && !isInside(foreign.folder, root)) {
    throw new Refusal(`${foreign.folder} is the original, which stays as it is. Give --anchor-dir another folder.`);
  }
  const byName = place.inGit || options.anchorDir === undefined;
  const select = byName ? ` --project ${project}` : ` --anchor-dir ${shellWord(anchor)}`;
  const texts = renderAnchor(plan, project, select);
  const wanted = parseTexts(anchor, texts);

  restoreAnchor({ anchor, project, root });
  const existed = holdsLoop(anchor);
  const created = !existed || options.force === true;
  if (!existed && planFile && hasNoWork(planFile))
    throw new Refusal(`${planFile.name} has no open task: each is finished or put off. Add one, or name another plan.`);
  const documents = created ? wanted : readExisting(anchor, project, wanted, options);
  if (existed && created) verifyMayRewrite(anchor);
  const backup = existed && created ? backUp(anchor, Object.keys(texts)) : undefined;
  hideAnchor(anchor, root);
  if (foreign && created) copyState(foreign, anchor);
  Board.init(join(anchor, 'board'), project);
  for (const [name, text] of created ? Object.entries(texts) : []) {
    writeAtomic(findFile(anchor, name) ?? join(anchor, name), text);
  }
  if (created || !statIfPresent(join(anchor, LEDGER_FILE))) {
    registerLoop({ anchor, project, root, inferred: plan.inferred });
  }
  const plans = files.map((file) => ({ ...file, ...addPlan(anchor, file, file === planFile) }));

  const { goal } = documents;
  const isChecklist = plan.criteria.length === 0 && !options.score && openBoxesIn(goal).length > 0;
  if (created && !planFile && (options.goalIsPlan || isChecklist))
    askForPlan(openLoop({ anchorDir: anchor }), undefined, goal);
  const { frozen } = planFile ? readDocuments(anchor) : documents;
  const warnings = [
    ...documents.warnings,
    ...flagWarnings(options, frozen, files),
    ...(place.inGit ? [] : [OUTSIDE_GIT]),
  ];
  return {
    anchor,
    project,
    created,
    inferred: created && plan.inferred,
    goal,
    frozen,
    seeded: plans.reduce((sum, { added }) => sum + added.length, 0),
    plans,
    backup,
    converted: foreign && created ? { tool: foreign.tool, needsPerson: foreign.needsPerson } : undefined,
    warnings,
    limits: created ? limitsOf(new Project(cwd, root), frozen) : [],
    select: isOnlyLoop(anchor, cwd) ? '' : select,
  };
}
