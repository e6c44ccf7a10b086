import { dirname, join, resolve } from 'node:path';
import { Board } from '../board-adapter/index.ts';
import { type Documents, findFile, MAX_BYTES, parseDocuments } from '../src/anchor/documents.ts';
import { findLoops } from '../src/anchor/locate.ts';
import { isInside, LEDGER_FILE } from '../src/anchor/paths.ts';
import type { Pin } from '../src/anchor/settings.ts';
import { registerLoop, restoreAnchor, verifyMayRewrite } from '../src/operations/register.ts';
import { Refusal } from '../src/system/errors.ts';
import { statIfPresent, writeAtomic } from '../src/system/files.ts';
import { shellWord } from '../src/system/text.ts';
import { backUp, holdsLoop, ownProject, readExisting } from './existing.ts';
import { verifyFlags } from './flags.ts';
import { copyState, readForeignLoop } from './from/index.ts';
import { projectNameFor, verifyProjectName } from './name.ts';
import type { ScaffoldOptions, ScaffoldResult } from './options.ts';
import { anchorFor, anchorsFolder, workplaceOf } from './place.ts';
import { planLoop } from './plan.ts';
import { type AnchorTexts, renderAnchor } from './render.ts';
import { readSeeds, type Seed, seedBoard } from './seed.ts';

export type { GoalOptions, ScaffoldOptions, ScaffoldResult } from './options.ts';
export { scaffoldJson, scaffoldLines } from './summary.ts';

const OUTSIDE_GIT = 'This is not a git repository, so the loop can neither commit nor undo a step.';

function flagWarnings({ seedBacklog, allowTestEdits }: ScaffoldOptions, pin: Pin, seeds: Seed[]): string[] {
  const warnings: string[] = [];
  if (seedBacklog !== undefined && seeds.length === 0) warnings.push(`${seedBacklog} has no open item.`);
  if (allowTestEdits && !pin.settings.tests) warnings.push('--allow-test-edits needs a test command. Add --tests.');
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

function hideFromGit(anchor: string, root: string): void {
  const folders = dirname(anchor) === anchorsFolder(root) ? [dirname(anchor), anchor] : [anchor];
  for (const path of folders.map((folder) => join(folder, '.gitignore'))) {
    if (!statIfPresent(path)) writeAtomic(path, '*\n');
  }
}

function isOnlyLoop(anchor: string, cwd: string): boolean {
  const [first, second] = findLoops(cwd);
  return first?.anchor === anchor && !second;
}

/** Writes the anchor of a loop. It asks nothing and runs no check, and writes nothing until all is known to be good. */
export async function scaffold(options: ScaffoldOptions): Promise<ScaffoldResult> {
  const place = workplaceOf(options.cwd);
  const { cwd, root } = place;
  if (options.project !== undefined) verifyProjectName(options.project);
  verifyFlags(options);
  const foreign = options.from === undefined ? undefined : readForeignLoop(resolve(cwd, options.from), place);
  const plan = planLoop(options, place, foreign?.draft);
  const project = ownProject(options) ?? options.project ?? foreign?.project ?? projectNameFor(plan.goal);
  const anchor = anchorFor(place, project, options.anchorDir);
  if (foreign && isInside(foreign.folder, anchor) && !isInside(foreign.folder, root)) {
    throw new Refusal(`${foreign.folder} is the original, which stays as it is. Give --anchor-dir another folder.`);
  }
  const seeds = options.seedBacklog === undefined ? [] : readSeeds(resolve(cwd, options.seedBacklog));
  const byName = place.inGit || options.anchorDir === undefined;
  const select = byName ? ` --project ${project}` : ` --anchor-dir ${shellWord(anchor)}`;
  const texts = renderAnchor(plan, project, select);
  const wanted = parseTexts(anchor, texts);

  restoreAnchor({ anchor, project, root });
  const existed = holdsLoop(anchor);
  const created = !existed || options.force === true;
  const documents = created ? wanted : readExisting(anchor, project, wanted, options);
  if (existed && created) verifyMayRewrite(anchor);
  const backup = existed && created ? backUp(anchor, Object.keys(texts)) : undefined;
  hideFromGit(anchor, root);
  if (foreign && created) copyState(foreign, anchor);
  Board.init(join(anchor, 'board'), project);
  for (const [name, text] of created ? Object.entries(texts) : []) {
    writeAtomic(findFile(anchor, name) ?? join(anchor, name), text);
  }
  const seeded = seedBoard(new Board(join(anchor, 'board')), seeds);
  if (created || !statIfPresent(join(anchor, LEDGER_FILE))) {
    registerLoop({ anchor, project, root, inferred: plan.inferred });
  }

  const { goal, pin } = documents;
  const warnings = [...documents.warnings, ...flagWarnings(options, pin, seeds), ...(place.inGit ? [] : [OUTSIDE_GIT])];
  return {
    anchor,
    project,
    created,
    inferred: created && plan.inferred,
    goal,
    pin,
    seeded,
    backup,
    converted: foreign && created ? { tool: foreign.tool, needsPerson: foreign.needsPerson } : undefined,
    warnings,
    select: isOnlyLoop(anchor, cwd) ? '' : select,
  };
}
